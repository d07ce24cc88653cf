// Everything that a run writes carries its own number, so a checker can tell a whole copy from a cut or doubled one.

const REPLY_WORDS = 40;
/** Saved again and again, and edited by agents. */
export const SAVED_FILE = "saved.txt";
/** Unsaved until the end, while another program adds to it on disk. */
export const UNSAVED_FILE = "unsaved.txt";
export const FIRST_TEXT = "typed: \n\none\ntwo\nthree\n\nadded: <end>\n";

export function replyText(name: string): string {
  return Array.from({ length: REPLY_WORDS }, (_, word) => `${name}w${word} `).join("");
}

/** The whole reply that a text is the start of, if it has got as far as naming one. */
export function wholeReply(start: string): string {
  return replyText(/^r[\dx]*/.exec(start)?.[0] ?? "");
}

export function fileText(serial: number): string {
  return `${`file ${serial}\n`.repeat(2000)}end\n`;
}

export function isWholeFile(text: string): boolean {
  return text === fileText(Number(/^file (\d+)/.exec(text)?.[1]));
}

/** How often each mark, such as `k12;`, stands in a text. */
export function countMarks(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [mark] of text.matchAll(/[a-z]+-?\d+;/g)) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return counts;
}
