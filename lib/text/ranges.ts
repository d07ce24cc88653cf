import { AppError } from "@/lib/errors";
import { applyEdits } from "./edits";

/** An edit as Monaco spells it. Lines and columns count from 1, in UTF-16 units. */
export interface RangeEdit {
  range: { startLineNumber: number; startColumn: number; endLineNumber: number; endColumn: number };
  text: string;
}

/** As in the language server protocol, a place beyond the end of a line or of the text means that end. */
export function applyRangeEdits(text: string, edits: readonly RangeEdit[]): string {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offset = (line: number, column: number): number =>
    Math.min((starts[line - 1] ?? text.length) + column - 1, (starts[line] ?? text.length + 1) - 1);
  const ordered = edits
    .map(({ range, text }) => ({
      start: offset(range.startLineNumber, range.startColumn),
      end: offset(range.endLineNumber, range.endColumn),
      text,
    }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  if (ordered.some(({ start, end }, index) => end < start || start < (ordered[index - 1]?.end ?? 0))) {
    throw new AppError("bad_request", "The edits overlap, or one ends before it starts.");
  }
  return applyEdits(text, ordered);
}
