/** An `@` in a message that may name a file. Whether it does is decided by looking in the workspace. */
export interface Mention {
  /** Where the `@` is. */
  start: number;
  /** The ways to read it, longest first: `@a.txt,` may be the file `a.txt,` or `a.txt` before a comma. */
  readings: { path: string; end: number }[];
}

const MAX_PATH_CHARS = 1024;
/** Chinese and Japanese put no space before a name. After any other letter, an `@` belongs to an address. */
const OPENING = String.raw`(?<![^\s(\[，。、；：！？（\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])@`;
const BARE = String.raw`[^\s"\x60，。、；：！？]`;
const QUOTED = String.raw`(?:[^"\\\n]|\\["\\])`;
const CODE = String.raw`\x60{3}[^]*?(?:\x60{3}|$)|\x60[^\x60\n]*\x60`;

const MENTION = new RegExp(
  `${CODE}|${OPENING}(?:"(${QUOTED}{1,${MAX_PATH_CHARS}})"|(${BARE}{1,${MAX_PATH_CHARS}}))`,
  "gu",
);
const BEING_TYPED = new RegExp(`${OPENING}(?:"([^"\\n]*)|(${BARE}*))$`, "u");
const NEEDS_NO_QUOTES = new RegExp(`^${BARE}+$`, "u");
/** Punctuation, a line number, and words that follow an extension with no space. */
const TAILS = [/[.,;:!?)\]'）]{1,8}$/, /:\d{1,9}(?:[:-]\d{1,9})?$/, /(?<=\.\w{1,10})[^\p{ASCII}].*$/u];

/** Code spans and fenced blocks hold no mentions. */
export function findMentions(text: string): Mention[] {
  if (!text.includes("@")) return [];
  const mentions: Mention[] = [];
  for (const { 0: whole, 1: quoted, 2: bare, index: start } of text.matchAll(MENTION)) {
    if (quoted) {
      mentions.push({ start, readings: [{ path: quoted.replace(/\\(.)/g, "$1"), end: start + whole.length }] });
    } else if (bare) {
      mentions.push({ start, readings: readingsOf(bare).map((path) => ({ path, end: start + 1 + path.length })) });
    }
  }
  return mentions;
}

function readingsOf(word: string): string[] {
  const readings = [word];
  let shorter = word;
  for (const tail of TAILS) {
    shorter = shorter.replace(tail, "");
    readings.push(shorter);
  }
  // `@.` and `@...` are punctuation, not the workspace.
  return [...new Set(readings)].filter((path) => /[^./]/.test(path));
}

export function formatMention(path: string): string {
  return NEEDS_NO_QUOTES.test(path) ? `@${path}` : `@"${path.replace(/["\\]/g, "\\$&")}"`;
}

/** The unfinished mention that ends at the caret, for completion. */
export function mentionBefore(text: string, caret: number): { start: number; query: string } | null {
  const from = Math.max(0, caret - MAX_PATH_CHARS);
  const match = BEING_TYPED.exec(text.slice(from, caret));
  return match && { start: from + match.index, query: match[1] ?? match[2] ?? "" };
}

/** Turns each mention of an accepted path into the plain path, and leaves the others as typed. */
export function unmarkMentions(text: string, accept: (path: string) => boolean): string {
  let result = "";
  let done = 0;
  for (const { start, readings } of findMentions(text)) {
    const reading = readings.find(({ path }) => accept(path));
    if (!reading) continue;
    result += text.slice(done, start) + reading.path;
    done = reading.end;
  }
  return result + text.slice(done);
}
