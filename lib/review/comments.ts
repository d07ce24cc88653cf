/** A note on some lines of a file, waiting to be sent to the agent. */
export interface LineComment {
  id: string;
  path: string;
  /** From 1. */
  line: number;
  /** The lines it is about, as they were when it was written. */
  quote: string[];
  text: string;
}

const MAX_QUOTED_LINES = 20;

export function placeOf({ path, line, quote }: LineComment): string {
  return quote.length > 1 ? `${path}:${line}-${line + quote.length - 1}` : `${path}:${line}`;
}

/** Where a comment's first line is now: the nearest line with the same text, or else where it was. */
export function relocate({ line, quote }: LineComment, lines: string[]): number {
  for (let distance = 0; distance < Math.max(line, lines.length); distance++) {
    for (const candidate of [line - distance, line + distance]) {
      if (candidate >= 1 && lines[candidate - 1] === quote[0]) return candidate;
    }
  }
  return Math.max(1, Math.min(line, lines.length));
}

/** One message with every comment, in the order of the files and their lines. */
export function commentsMessage(heading: string, comments: LineComment[]): string {
  const ordered = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const sections = ordered.map((comment) => {
    const quote = comment.quote.slice(0, MAX_QUOTED_LINES).map((line) => `> ${line}`);
    return [placeOf(comment), ...quote, "", comment.text.trim()].join("\n");
  });
  return [heading, ...sections].join("\n\n");
}
