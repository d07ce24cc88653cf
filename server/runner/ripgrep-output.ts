import { AppError } from "@/lib/errors";
import type { SearchMatch } from "./types";

/** A longer line is cut into windows around its matches. */
const WINDOW = 1000;
const WINDOW_LEAD = 100;

/** ripgrep gives text that is not valid UTF-8 as base64. */
type Data = { text: string } | { bytes: string };

interface MatchMessage {
  data: {
    path: Data;
    lines: Data;
    line_number: number;
    submatches: { start: number; end: number; replacement?: Data }[];
  };
}

export function withoutDot(path: string): string {
  return path.startsWith("./") ? path.slice(2) : path;
}

export async function* lineBatches(stream: ReadableStream<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines;
  }
}

function bytesOf(data: Data): Buffer {
  return "text" in data ? Buffer.from(data.text) : Buffer.from(data.bytes, "base64");
}

/** Moves an offset off the middle of a surrogate pair. */
function atCharacter(text: string, offset: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(offset)) ? offset - 1 : offset;
}

/** Reads one line of `rg --json`. */
export function parseMatches(json: string): SearchMatch[] {
  if (!json.startsWith('{"type":"match"')) return [];
  const { data }: MatchMessage = JSON.parse(json);
  const place = { path: withoutDot(bytesOf(data.path).toString()), line: data.line_number };
  const bytes = bytesOf(data.lines);
  const line = bytes.toString().replace(/\r?\n$/, "");
  let [byte, unit] = [0, 0];
  // Offsets come in order, so each stretch of the line is decoded once.
  const toUtf16 = (offset: number): number => {
    unit += bytes.toString("utf8", byte, offset).length;
    byte = offset;
    return Math.min(unit, line.length);
  };

  const matches: SearchMatch[] = [];
  for (const submatch of data.submatches) {
    const [start, end] = [toUtf16(submatch.start), toUtf16(submatch.end)];
    let match = matches.at(-1);
    if (!match || end > match.offset + match.text.length) {
      const offset = line.length <= WINDOW ? 0 : atCharacter(line, Math.max(0, start - WINDOW_LEAD));
      const text = line.slice(offset, Math.max(end, atCharacter(line, offset + WINDOW)));
      match = { ...place, text, offset, ranges: [] };
      matches.push(match);
    }
    match.ranges.push([start - match.offset, end - match.offset]);
    if (!submatch.replacement) continue;
    match.replacements ??= [];
    match.replacements.push(bytesOf(submatch.replacement).toString());
  }
  return matches;
}

export function patternError(complaint: string): AppError {
  const reason = /^error: (.+)$/m.exec(complaint)?.[1] ?? complaint.replace(/^rg: /, "").split("\n")[0];
  return new AppError("bad_request", `Invalid regular expression: ${reason}`);
}
