import { createHash } from "node:crypto";
import type { ReviewHunk } from "@/lib/review/types";
import { diffLines } from "@/lib/text/diff";
import { mergeText } from "@/lib/text/merge";

/** As far as git looks for a NUL byte. */
const BINARY_SNIFF_BYTES = 8000;

type Units = "bytes" | "utf-16le" | "utf-16be";

/**
 * Files as strings of their code units, undecoded. Lines can be found in them, and whatever the encoding, BOM
 * or line endings, the same bytes come back.
 */
interface RawTexts {
  texts: string[];
  toBytes(text: string): Uint8Array;
}

function unitsOf(bytes: Uint8Array): Units | null {
  const even = bytes.length % 2 === 0;
  if (even && bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (even && bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return bytes.subarray(0, BINARY_SNIFF_BYTES).includes(0) ? null : "bytes";
}

/** Null if one is binary, or they differ in width. A missing file counts as empty. */
function rawTexts(...files: (Uint8Array | null)[]): RawTexts | null {
  const [units = "bytes", ...others] = new Set(files.flatMap((bytes) => (bytes?.length ? [unitsOf(bytes)] : [])));
  if (units === null || others.length > 0) return null;
  const encoding = units === "bytes" ? "latin1" : "utf16le";
  const ordered = (buffer: Buffer): Buffer => (units === "utf-16be" ? buffer.swap16() : buffer);
  return {
    texts: files.map((bytes) => ordered(Buffer.from(bytes ?? [])).toString(encoding)),
    toBytes: (text) => ordered(Buffer.from(text, encoding)),
  };
}

/** Each line with its ending, numbered as an editor numbers them. */
function linesOf(text = ""): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** Makes the change from `from` to `to` in `current`. Where they overlap `to` wins, and `clean` is false. */
export function mergeBytes(
  from: Uint8Array,
  current: Uint8Array,
  to: Uint8Array,
): { bytes: Uint8Array; clean: boolean } {
  const raw = rawTexts(from, to, current);
  if (!raw) return { bytes: to, clean: false };
  const [base = "", wanted = "", present = ""] = raw.texts;
  const { text, conflicts } = mergeText(base, wanted, present);
  return { bytes: raw.toBytes(text), clean: conflicts.length === 0 };
}

export type LineHunk = Omit<ReviewHunk, "kept">;

/** A hunk's id comes from its text, so it stays the same while other parts of the file change. */
export function hunksBetween(before: Uint8Array | null, after: Uint8Array | null): LineHunk[] {
  const raw = rawTexts(before, after);
  if (!raw) return [];
  const [oldLines, newLines] = [linesOf(raw.texts[0]), linesOf(raw.texts[1])];
  const seen = new Map<string, number>();
  return diffLines(oldLines, newLines).map((hunk) => {
    const sides = [oldLines.slice(hunk.oldStart, hunk.oldEnd), newLines.slice(hunk.newStart, hunk.newEnd)];
    const text = JSON.stringify([oldLines[hunk.oldStart - 1], sides]);
    const hash = createHash("sha1").update(text).digest("base64url").slice(0, 16);
    const repeat = seen.get(hash) ?? 0;
    seen.set(hash, repeat + 1);
    return { ...hunk, id: `${hash}.${repeat}` };
  });
}

export function countLines(hunks: LineHunk[]): { added: number; removed: number } {
  return {
    added: hunks.reduce((sum, { newStart, newEnd }) => sum + newEnd - newStart, 0),
    removed: hunks.reduce((sum, { oldStart, oldEnd }) => sum + oldEnd - oldStart, 0),
  };
}

/** `after`, with one of the hunks between the two taken back. */
export function withoutHunk(before: Uint8Array, after: Uint8Array, hunk: LineHunk): Uint8Array {
  const raw = rawTexts(before, after);
  if (!raw) return before;
  const [oldLines, newLines] = [linesOf(raw.texts[0]), linesOf(raw.texts[1])];
  const parts = [
    newLines.slice(0, hunk.newStart),
    oldLines.slice(hunk.oldStart, hunk.oldEnd),
    newLines.slice(hunk.newEnd),
  ];
  return raw.toBytes(parts.flat().join(""));
}
