import { diffLines } from "./diff";

/** Replaces `[start, end)`, in UTF-16 units. In a list, edits are in order and all refer to the text before any. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** Small edits that turn one text into the other, so that cursors and undo history outside them stay in place. */
export function editsBetween(before: string, after: string): TextEdit[] {
  if (before === after) return [];
  const oldLines = before.split(/(?<=\n)/);
  const newLines = after.split(/(?<=\n)/);
  const edits: TextEdit[] = [];
  let line = 0;
  let offset = 0;
  const replace = (oldEnd: number, text: string): void => {
    const old = oldLines.slice(line, oldEnd).join("");
    if (old !== text) edits.push(narrow(offset, old, text));
    line = oldEnd;
    offset += old.length;
  };
  for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(oldLines, newLines)) {
    for (; line < oldStart; line++) offset += (oldLines[line] as string).length;
    const added = newLines.slice(newStart, newEnd);
    if (added.length === oldEnd - oldStart) for (const text of added) replace(line + 1, text);
    else replace(oldEnd, added.join(""));
  }
  return edits;
}

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let at = 0;
  for (const edit of edits) {
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

/**
 * Where an offset is after the edits. `lean` puts it before or after text that is inserted right there. Inside
 * replaced text it keeps its distance from the start, as far as the new text reaches.
 */
export function mapOffset(offset: number, edits: readonly TextEdit[], lean: "before" | "after"): number {
  let shift = 0;
  for (const { start, end, text } of edits) {
    if (offset < start || (offset === start && lean === "before")) break;
    if (offset < end) return start + shift + Math.min(offset - start, text.length);
    shift += text.length - (end - start);
  }
  return offset + shift;
}

/** Drops what both share at either end, without cutting a surrogate pair in two. */
function narrow(offset: number, old: string, text: string): TextEdit {
  const shortest = Math.min(old.length, text.length);
  let head = 0;
  while (head < shortest && old[head] === text[head]) head++;
  if (/[\ud800-\udbff]/.test(old.charAt(head - 1))) head--;
  let tail = 0;
  while (tail < shortest - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  if (/[\udc00-\udfff]/.test(old.charAt(old.length - tail))) tail--;
  return { start: offset + head, end: offset + old.length - tail, text: text.slice(head, text.length - tail) };
}
