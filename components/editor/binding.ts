import type { editor, IRange } from "monaco-editor/editor";
import { reportError } from "@/components/ui/toast";
import type { DocumentClient } from "@/lib/documents/client";
import { editsBetween, type TextEdit } from "@/lib/text/edits";
import { markChanges } from "./change-marks";
import { keepPlace } from "./keep-place";
import { loadedMonaco, modelUri } from "./monaco";
import { usePreferences } from "./options";

/** A Monaco model that mirrors a document, both ways. Both hold LF and no BOM, so their offsets agree. */
export function createBoundModel(client: DocumentClient): editor.ITextModel {
  const monaco = loadedMonaco();
  const { text } = client;
  // Monaco takes one leading U+FEFF for a BOM, and here it is text.
  const model = monaco.editor.createModel(
    text.startsWith("\ufeff") ? `\ufeff${text}` : text,
    undefined,
    modelUri(client.path),
  );
  model.setEOL(monaco.editor.EndOfLineSequence.LF);
  model.detectIndentation(true, usePreferences.getState().tabSize);
  const marks = markChanges(model);
  let mirroring = false;

  /** Returns where the new text is. */
  function mirror(edits: TextEdit[]): IRange[] {
    mirroring = true;
    try {
      model.applyEdits(edits.map(({ start, end, text }) => ({ range: rangeOf(model, start, end), text })));
    } finally {
      mirroring = false;
    }
    let shift = 0;
    return edits.map(({ start, end, text }) => {
      const range = rangeOf(model, start + shift, start + shift + text.length);
      shift += text.length - (end - start);
      return range;
    });
  }

  const stop = client.on({
    edits(edits, source) {
      const editors = monaco.editor.getEditors().filter((each) => each.getModel() === model);
      const restores = editors.map((editor) => keepPlace(editor, model, edits));
      const ranges = mirror(edits);
      for (const restore of restores) restore();
      if (source === "disk") marks.add(ranges);
      const last = ranges.at(-1);
      if (source !== "undo" || !last) return;
      const editor = editors.find((each) => each.hasTextFocus());
      const position = monaco.Range.getEndPosition(last);
      editor?.setPosition(position);
      editor?.revealPositionInCenterIfOutsideViewport(position);
    },
  });

  model.onDidChangeContent(({ changes }) => {
    if (mirroring) return;
    try {
      for (const edits of batches(changes)) client.edit(edits);
    } catch (error) {
      reportError(error);
      queueMicrotask(() => mirror(editsBetween(model.getValue(), client.text)));
    }
  });
  model.onWillDispose(stop);

  // Monaco's own history knows nothing of other people's edits, and would take back the wrong characters.
  model.undo = () => client.undo();
  model.redo = () => client.redo();
  return model;
}

export function rangeOf(model: editor.ITextModel, start: number, end: number): IRange {
  return loadedMonaco().Range.fromPositions(model.getPositionAt(start), model.getPositionAt(end));
}

/** Monaco lists changes to be applied one after another. Each run that moves backwards can be applied at once. */
function batches(changes: editor.IModelContentChange[]): TextEdit[][] {
  const runs: TextEdit[][] = [];
  for (const { rangeOffset, rangeLength, text } of changes) {
    const edit = { start: rangeOffset, end: rangeOffset + rangeLength, text };
    const run = runs.at(-1);
    if (run && edit.end <= (run.at(-1) as TextEdit).start) run.push(edit);
    else runs.push([edit]);
  }
  return runs.map((run) => run.reverse());
}
