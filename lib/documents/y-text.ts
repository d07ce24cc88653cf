import type { Text, YTextEvent } from "yjs";
import type { TextEdit } from "@/lib/text/edits";

export const TEXT_NAME = "text";

/** Applies the edits as one transaction, in one pass over the text. */
export function editYText(text: Text, edits: readonly TextEdit[], origin: unknown): void {
  let at = 0;
  const delta = edits.flatMap(({ start, end, text: insert }) => {
    const retain = start - at;
    at = end;
    return [
      ...(retain ? [{ retain }] : []),
      ...(end > start ? [{ delete: end - start }] : []),
      ...(insert ? [{ insert }] : []),
    ];
  });
  if (delta.length) text.doc?.transact(() => text.applyDelta(delta), origin);
}

export function editsOfEvent(event: YTextEvent): TextEdit[] {
  const edits: TextEdit[] = [];
  let at = 0;
  for (const { retain, delete: deleted = 0, insert } of event.delta) {
    if (retain) {
      at += retain;
      continue;
    }
    const text = typeof insert === "string" ? insert : "";
    const last = edits.at(-1);
    if (last?.end === at) Object.assign(last, { end: at + deleted, text: last.text + text });
    else edits.push({ start: at, end: at + deleted, text });
    at += deleted;
  }
  return edits;
}
