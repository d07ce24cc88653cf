import { addToChat } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { toast } from "@/components/ui/toast";
import { useActiveEditor } from "./state";

/** Well under the limit of a whole message. */
const MAX_SELECTION_CHARS = 200_000;

/** Attaches the selected text to the draft, or the whole file when nothing is selected. */
export function addSelectionToChat(): void {
  const active = useActiveEditor.getState();
  if (!active) return;
  const { editor, path, selected } = active;
  if (selected === 0) {
    addToChat({ kind: "file", path });
  } else if (selected > MAX_SELECTION_CHARS) {
    toast.error(t("That selection is too long for a message. Select less, or add the whole file."));
  } else {
    for (const range of editor.getSelections()?.filter((each) => !each.isEmpty()) ?? []) {
      const first = range.startLineNumber;
      const last = range.endLineNumber - (range.endColumn === 1 ? 1 : 0);
      const label = last > first ? `${path}:${first}-${last}` : `${path}:${first}`;
      addToChat({ kind: "snippet", label, text: editor.getModel()?.getValueInRange(range) ?? "" });
    }
  }
}
