export const MAX_LINKS_PER_LINE = 200;

/** Text that may name a file. Whether it does is for the server to say. */
export interface FileLink {
  /** Offsets in the line, the end exclusive. */
  start: number;
  end: number;
  path: string;
  line?: number;
  column?: number;
}

const QUOTED = /"([^"]{1,500})"|'([^']{1,500})'/g;
const BARE = /(?:file:\/\/)?[^\s"'`<>|:,;=(){}*]+/g;
/** As compilers, stack traces and Python write it: `:3:7`, `(3,7)` and `, line 3`. */
const POSITION = /:(\d+)(?::(\d+))?|\((\d+)(?:, ?(\d+))?\)|, line (\d+)/y;

function withPosition(text: string, start: number, end: number, path: string): FileLink {
  POSITION.lastIndex = end;
  const match = POSITION.exec(text);
  if (!match) return { start, end, path };
  const [line, column] = match.slice(1).filter(Boolean).map(Number);
  return { start, end: end + match[0].length, path, line, column };
}

function pathOf(word: string): string {
  if (!word.startsWith("file://")) return word;
  try {
    return decodeURIComponent(word.slice("file://".length));
  } catch {
    return word;
  }
}

/** Candidates may overlap. Quoted ones, which can hold spaces, come first. */
export function findFileLinks(text: string): FileLink[] {
  const links: FileLink[] = [];
  for (const { 0: whole, index } of text.matchAll(QUOTED)) {
    links.push(withPosition(text, index, index + whole.length, whole.slice(1, -1)));
  }
  for (const { 0: whole, index } of text.matchAll(BARE)) {
    const word = whole.endsWith(".") ? whole.slice(0, -1) : whole;
    const link = withPosition(text, index, index + word.length, pathOf(word));
    if (!/\p{L}/u.test(word) || word.startsWith("//")) continue;
    links.push(link);
    // git diff puts a/ and b/ before paths.
    if (/^[ab]\//.test(word)) links.push({ ...link, path: word.slice(2) });
  }
  return links.slice(0, MAX_LINKS_PER_LINE);
}
