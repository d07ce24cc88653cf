import { diffArrays } from "diff";

/** Old lines `[oldStart, oldEnd)` became new lines `[newStart, newEnd)`, counted from 0. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** An exact diff costs the square of this. A stretch that differs by more is split, or reported as one hunk. */
const MAX_EXACT_EDITS = 400;

/** Near-linear in the number of lines, however different the two sides are. */
export function diffLines(before: readonly string[], after: readonly string[]): Hunk[] {
  const whole = trim(before, after, { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length });
  return (
    exact(before, after, whole) ??
    betweenAnchors(before, after, whole).flatMap((gap) => {
      const trimmed = trim(before, after, gap);
      return exact(before, after, trimmed) ?? [trimmed];
    })
  );
}

function trim(before: readonly string[], after: readonly string[], range: Hunk): Hunk {
  let { oldStart, oldEnd, newStart, newEnd } = range;
  while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart]) {
    oldStart++;
    newStart++;
  }
  while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }
  return { oldStart, oldEnd, newStart, newEnd };
}

function exact(before: readonly string[], after: readonly string[], range: Hunk): Hunk[] | null {
  const removed = range.oldEnd - range.oldStart;
  const added = range.newEnd - range.newStart;
  if (removed + added === 0) return [];
  if (removed === 0 || added === 0 || removed + added === 2) return [range];

  const changes = diffArrays(before.slice(range.oldStart, range.oldEnd), after.slice(range.newStart, range.newEnd), {
    maxEditLength: MAX_EXACT_EDITS,
  });
  if (!changes) return null;
  const hunks: Hunk[] = [];
  let { oldStart, newStart } = range;
  for (const change of changes) {
    const oldEnd = oldStart + (change.added ? 0 : change.count);
    const newEnd = newStart + (change.removed ? 0 : change.count);
    if (change.added || change.removed) {
      const last = hunks.at(-1);
      if (last?.oldEnd === oldStart && last.newEnd === newStart) Object.assign(last, { oldEnd, newEnd });
      else hunks.push({ oldStart, oldEnd, newStart, newEnd });
    }
    oldStart = oldEnd;
    newStart = newEnd;
  }
  return hunks;
}

interface Anchor {
  oldIndex: number;
  newIndex: number;
  previous: Anchor | undefined;
}

/** Patience diff: the stretches between the longest ordered run of lines that each side has exactly once. */
function betweenAnchors(before: readonly string[], after: readonly string[], range: Hunk): Hunk[] {
  const inAfter = uniqueLines(after, range.newStart, range.newEnd);
  const piles: Anchor[] = [];
  for (const [line, oldIndex] of uniqueLines(before, range.oldStart, range.oldEnd)) {
    const newIndex = inAfter.get(line) ?? -1;
    if (oldIndex < 0 || newIndex < 0) continue;
    let low = 0;
    for (let high = piles.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((piles[middle] as Anchor).newIndex < newIndex) low = middle + 1;
      else high = middle;
    }
    piles[low] = { oldIndex, newIndex, previous: piles[low - 1] };
  }

  const gaps: Hunk[] = [];
  let { oldEnd, newEnd } = range;
  for (let anchor = piles.at(-1); anchor; anchor = anchor.previous) {
    if (anchor.oldIndex + 1 < oldEnd || anchor.newIndex + 1 < newEnd) {
      gaps.push({ oldStart: anchor.oldIndex + 1, oldEnd, newStart: anchor.newIndex + 1, newEnd });
    }
    oldEnd = anchor.oldIndex;
    newEnd = anchor.newIndex;
  }
  gaps.push({ ...range, oldEnd, newEnd });
  return gaps.reverse();
}

/** Each line's index, or -1 if it is repeated. */
function uniqueLines(lines: readonly string[], start: number, end: number): Map<string, number> {
  const indexes = new Map<string, number>();
  for (let index = start; index < end; index++) {
    const line = lines[index] as string;
    indexes.set(line, indexes.has(line) ? -1 : index);
  }
  return indexes;
}
