import type { editor, IRange } from "monaco-editor/editor";

/** Marks go this long after the last change. */
const MARK_MS = 60_000;
const MAX_MARKS = 2000;

const MARK: editor.IModelDecorationOptions = {
  isWholeLine: true,
  className: "changed-line",
  overviewRuler: { color: { id: "editorInfo.foreground" }, position: 2 },
  // NeverGrowsWhenTypingAtEdges
  stickiness: 1,
};

export interface ChangeMarks {
  add(ranges: IRange[]): void;
}

const marksOfModels = new WeakMap<editor.ITextModel, ChangeMarks>();

/** Highlights the lines that an agent, a shell or another program changed. */
export function markChanges(model: editor.ITextModel): ChangeMarks {
  const existing = marksOfModels.get(model);
  if (existing) return existing;
  let ids: string[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  model.onWillDispose(() => clearTimeout(timer));
  const marks: ChangeMarks = {
    add(ranges) {
      const added = ranges.slice(-MAX_MARKS).map((range) => ({ range: withoutNextLine(range), options: MARK }));
      const oldest = ids.splice(0, Math.max(0, ids.length + added.length - MAX_MARKS));
      ids.push(...model.deltaDecorations(oldest, added));
      clearTimeout(timer);
      timer = setTimeout(() => {
        ids = model.deltaDecorations(ids, []);
      }, MARK_MS);
    },
  };
  marksOfModels.set(model, marks);
  return marks;
}

/** Inserted lines end at the start of the line after them, which did not change. */
function withoutNextLine(range: IRange): IRange {
  if (range.endColumn > 1 || range.endLineNumber === range.startLineNumber) return range;
  return { ...range, endLineNumber: range.endLineNumber - 1, endColumn: Number.MAX_SAFE_INTEGER };
}
