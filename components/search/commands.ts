import { activeEditor } from "@/components/editor/open";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { openSearch, type SearchForm, useSearchForm } from "./form";

const MAX_SEED_CHARS = 500;

export const searchCommands: Command[] = [
  { id: "search.find", title: t("Search in Files"), keys: "$mod+Shift+KeyF", run: () => openSearch(fromSelection()) },
  {
    id: "search.replace",
    needs: "edit",
    title: t("Replace in Files"),
    keys: "$mod+Shift+KeyH",
    run: () => openSearch({ ...fromSelection(), replacing: true }),
  },
];

/** Text selected within one line of the focused editor becomes the pattern. */
function fromSelection(): Partial<SearchForm> {
  const editor = activeEditor();
  const selection = editor?.hasTextFocus() && editor.getSelection();
  const text = selection && editor?.getModel()?.getValueInRange(selection);
  if (!text || text.includes("\n") || text.length > MAX_SEED_CHARS) return {};
  return { pattern: useSearchForm.getState().regex ? text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : text };
}
