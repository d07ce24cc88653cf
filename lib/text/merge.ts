import { diffLines, type Hunk } from "./diff";

/** Lines that both sides changed, differently. */
export interface Overlap {
  /** Where it begins in the merged text, from 0. */
  line: number;
  /** Where it begins in the base, from 0. */
  baseLine: number;
  ours: string[];
  theirs: string[];
}

export type Choice = "ours" | "theirs" | "both";

export interface Merge {
  /** Every change from both sides. Where they overlap it holds ours. */
  text: string;
  /** Empty when the merge is clean. */
  conflicts: Overlap[];
  /** `theirs`, with the base's lines at each conflict. Merging `text` against it finds only those conflicts again. */
  ancestor: string;
}

/**
 * Merges by line. Changes to neighbouring lines are independent; changes to one line, or two insertions at one
 * place, overlap. `choose` may settle an overlap, which then is no conflict.
 */
export function mergeText(
  base: string,
  ours: string,
  theirs: string,
  choose?: (overlap: Overlap) => Choice | undefined,
): Merge {
  if (ours === base || ours === theirs) return { text: theirs, conflicts: [], ancestor: theirs };
  if (theirs === base) return { text: ours, conflicts: [], ancestor: theirs };

  const baseLines = base.split("\n");
  const text: string[][] = [];
  const ancestor: string[][] = [];
  const conflicts: Overlap[] = [];
  let line = 0;
  const emit = (merged: string[], inAncestor: string[]): void => {
    text.push(merged);
    ancestor.push(inAncestor);
    line += merged.length;
  };

  let at = 0;
  for (const region of regions([...changes("ours", baseLines, ours), ...changes("theirs", baseLines, theirs)])) {
    const unchanged = baseLines.slice(at, region.start);
    emit(unchanged, unchanged);
    at = region.end;

    const overlap = {
      line,
      baseLine: region.start,
      ours: sideOf(region, "ours", baseLines),
      theirs: sideOf(region, "theirs", baseLines),
    };
    const choice = onlyChoice(region, overlap) ?? choose?.(overlap);
    if (choice) {
      emit(choice === "both" ? overlap.ours.concat(overlap.theirs) : overlap[choice], overlap.theirs);
    } else {
      conflicts.push(overlap);
      emit(overlap.ours, baseLines.slice(region.start, region.end));
    }
  }
  const rest = baseLines.slice(at);
  emit(rest, rest);
  return { text: text.flat().join("\n"), conflicts, ancestor: conflicts.length ? ancestor.flat().join("\n") : theirs };
}

type Side = "ours" | "theirs";

interface Change extends Hunk {
  side: Side;
  lines: string[];
}

/** A stretch of the base, with the changes that touch it. */
interface Region {
  start: number;
  end: number;
  changes: Change[];
}

function changes(side: Side, base: string[], text: string): Change[] {
  const lines = text.split("\n");
  return diffLines(base, lines).map((hunk) => ({ ...hunk, side, lines: lines.slice(hunk.newStart, hunk.newEnd) }));
}

function regions(all: Change[]): Region[] {
  const found: Region[] = [];
  for (const change of all.sort((a, b) => a.oldStart - b.oldStart || a.oldEnd - b.oldEnd)) {
    const last = found.at(-1);
    if (last && (change.oldStart < last.end || (change.oldStart === last.end && touches(last, change)))) {
      last.end = Math.max(last.end, change.oldEnd);
      last.changes.push(change);
    } else {
      found.push({ start: change.oldStart, end: change.oldEnd, changes: [change] });
    }
  }
  return found;
}

/**
 * Whether a change that starts where a region ends belongs to it. Two insertions have no order, and an insertion
 * that the neighbouring change also made would otherwise appear twice.
 */
function touches(region: Region, change: Change): boolean {
  const previous = region.changes.findLast(({ oldEnd }) => oldEnd === region.end) as Change;
  const [insertion, other] = previous.oldStart === previous.oldEnd ? [previous, change] : [change, previous];
  if (insertion.oldStart !== insertion.oldEnd) return false;
  if (other.oldStart === other.oldEnd) return true;
  const lines = new Set(other.lines);
  return insertion.lines.every((line) => lines.has(line)) && insertion.lines.some((line) => line.trim() !== "");
}

function sideOf(region: Region, side: Side, base: string[]): string[] {
  const parts: string[][] = [];
  let at = region.start;
  for (const change of region.changes) {
    if (change.side !== side) continue;
    parts.push(base.slice(at, change.oldStart), change.lines);
    at = change.oldEnd;
  }
  parts.push(base.slice(at, region.end));
  return parts.flat();
}

function onlyChoice({ changes }: Region, { ours, theirs }: Overlap): Choice | undefined {
  if (changes.length === 1) return changes[0]?.side;
  return ours.length === theirs.length && ours.every((line, index) => line === theirs[index]) ? "ours" : undefined;
}
