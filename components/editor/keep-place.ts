import type { editor } from "monaco-editor/editor";
import { mapOffset, type TextEdit } from "@/lib/text/edits";
import { loadedMonaco } from "./monaco";

/**
 * Call before someone else's edits reach the model, and call the result after. Left alone, Monaco lets the text slide
 * under the view, pushes the cursor along with what is typed at it, and grows a selection over its neighbours.
 */
export function keepPlace(editor: editor.ICodeEditor, model: editor.ITextModel, edits: TextEdit[]): () => void {
  const { Selection } = loadedMonaco();
  const topOf = (offset: number): number => {
    const { lineNumber, column } = model.getPositionAt(offset);
    return editor.getTopForPosition(lineNumber, column);
  };
  const scrollTop = editor.getScrollTop();
  const firstShown = editor.getVisibleRanges()[0]?.getStartPosition();
  const top = scrollTop > 0 && firstShown ? model.getOffsetAt(firstShown) : null;
  const hidden = top === null ? 0 : scrollTop - topOf(top);

  const selections = (editor.getSelections() ?? []).map((selection) => {
    const anchor = model.getOffsetAt(selection.getSelectionStart());
    const head = model.getOffsetAt(selection.getPosition());
    // At the start of a line a cursor goes with that line, which others may put lines above.
    const lean =
      selection.positionColumn === 1 && model.getLineLength(selection.positionLineNumber) > 0 ? "after" : "before";
    if (anchor === head) return [head, head].map((offset) => mapOffset(offset, edits, lean));
    return [anchor, head].map((offset) =>
      mapOffset(offset, edits, offset === Math.min(anchor, head) ? "after" : "before"),
    );
  });

  return () => {
    const wanted = selections.map(([anchor = 0, head = 0]) =>
      Selection.fromPositions(model.getPositionAt(anchor), model.getPositionAt(head)),
    );
    // Setting them ends a snippet or a suggestion, so it is done only if they are wrong.
    if (!Selection.selectionsArrEqual(wanted, editor.getSelections() ?? [])) editor.setSelections(wanted);
    if (top !== null) editor.setScrollTop(topOf(mapOffset(top, edits, "after")) + hidden);
  };
}
