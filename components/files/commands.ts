import { recentFiles } from "@/components/editor/open";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { focusTree, showDeleted } from "./actions";
import { ENTRY_ACTIONS } from "./entry-actions";
import { collapseAll, reveal } from "./store";

export function revealOpenFile(): void {
  reveal(...recentFiles().slice(0, 1));
  focusTree();
}

export const filesCommands: Command[] = [
  { id: "files.show", title: t("Show Files"), keys: "$mod+Shift+KeyE", run: focusTree },
  { id: "files.reveal", title: t("Reveal Open File"), when: () => recentFiles().length > 0, run: revealOpenFile },
  { id: "files.collapse", title: t("Collapse Folders"), run: collapseAll },
  { id: "files.deleted", title: t("Recently Deleted"), run: showDeleted },
  ...ENTRY_ACTIONS.map(({ id, label, title = label, needs, when, run }) => ({
    id: `files.${id}`,
    title,
    needs,
    when,
    run,
  })),
];
