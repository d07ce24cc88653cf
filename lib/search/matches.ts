import { AppError } from "@/lib/errors";

export const MAX_SEARCH_MATCHES = 10_000;
/** A longer match is shown cut short, and so cannot be replaced. */
const MAX_MATCH_CHARS = 2000;
const CHARS_BEFORE = 60;
const CHARS_AFTER = 140;
/** A long line is searched in windows, so this far in, a match with nothing after it may only end its window. */
const LONG_LINE_CHARS = 900;

/** One match, with as much of its line as a result shows. */
export interface Match {
  /** From 1. */
  line: number;
  /** Where the match starts and ends in its line, from 0. */
  start: number;
  end: number;
  before: string;
  text: string;
  after: string;
  /** What it would become, if the search had a replacement. */
  replacement?: string;
}

export interface FileMatches {
  path: string;
  matches: Match[];
}

/** `range` counts from the start of `text`, which begins `offset` characters into its line. */
export function describeMatch(found: { text: string; line: number; offset: number }, range: [number, number]): Match {
  const { text: lineText, line, offset } = found;
  const [start, end] = range;
  return {
    line,
    start: offset + start,
    end: offset + end,
    before: lineText.slice(Math.max(0, start - CHARS_BEFORE), start).replace(/^[\udc00-\udfff]/, ""),
    text: lineText.slice(start, Math.min(end, start + MAX_MATCH_CHARS)),
    after: lineText.slice(end, end + CHARS_AFTER).replace(/[\ud800-\udbff]$/, ""),
  };
}

/** A match that was shown at the end of its line must still be there, or `cat` could now be part of `catalog`. */
function stillShows(line: string, { start, end, before, text, after }: Match): boolean {
  const shown = line.slice(start - before.length, end + after.length) === before + text + after;
  return shown && (after !== "" || end === line.length || end > LONG_LINE_CHARS);
}

/** Replaces all of the matches, or refuses if the text is not what any one of them showed. */
export function applyReplacements(text: string, matches: Required<Match>[]): string {
  const lines = text.split("\n");
  const edited = new Map<number, { head: string; done: number }>();
  for (const match of matches.toSorted((a, b) => a.line - b.line || a.start - b.start)) {
    const { line, start, end, replacement } = match;
    if (end - start !== match.text.length) {
      throw new AppError("too_large", `The match on line ${line} is too long to be shown, so it is not replaced.`);
    }
    const current = lines[line - 1];
    const { head, done } = edited.get(line) ?? { head: "", done: 0 };
    if (start < done || current === undefined || !stillShows(current, match)) {
      throw new AppError("conflict", `Line ${line} is not what the search showed.`);
    }
    edited.set(line, { head: head + current.slice(done, start) + replacement, done: end });
  }
  for (const [line, { head, done }] of edited) lines[line - 1] = head + lines[line - 1]?.slice(done);
  return lines.join("\n");
}
