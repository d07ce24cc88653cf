import fuzzysort from "fuzzysort";
import { parentOf } from "@/lib/files";
import type { PathMatch } from "./types";

/** Only this many of the most promising paths get the full, slow scoring. */
const SHORTLIST = 400;
const LONGEST_RANKED = 255;
const TIERS = 5;

interface Candidate {
  path: string;
  kind: PathMatch["kind"];
  folded: string;
  nameStart: number;
  letters: number;
}

function fold(text: string): string {
  const lower = text.toLowerCase();
  return /[^ -~]/.test(lower) ? lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "") : lower;
}

/** One bit for each character present, which rules out most paths with a single comparison. */
function lettersOf(text: string): number {
  let bits = 0;
  for (let index = 0; index < text.length; index++) bits |= 1 << (text.charCodeAt(index) & 31);
  return bits;
}

function hasInOrder(text: string, word: string, from: number): boolean {
  let position = from;
  for (let index = 0; index < word.length; index++) {
    position = text.indexOf(word.charAt(index), position) + 1;
    if (position === 0) return false;
  }
  return true;
}

/** How well a word matches, from 0 (starts the name) up to `TIERS` (not at all). */
function tierOf({ folded, nameStart }: Candidate, word: string): number {
  if (!hasInOrder(folded, word, 0)) return TIERS;
  const inName = folded.indexOf(word, nameStart);
  if (inName >= 0) return inName === nameStart ? 0 : 1;
  if (folded.includes(word)) return 2;
  return hasInOrder(folded, word, nameStart) ? 3 : 4;
}

/** Fuzzy search over a fixed list of files and the folders that hold them. */
export class FuzzyPaths {
  readonly #candidates: Candidate[] = [];
  readonly #folders = new Set<string>();

  get size(): number {
    return this.#candidates.length;
  }

  add(path: string, kind: PathMatch["kind"] = "file"): void {
    const folded = fold(path);
    this.#candidates.push({ path, kind, folded, nameStart: folded.lastIndexOf("/") + 1, letters: lettersOf(folded) });
    const parent = parentOf(path);
    if (!parent || this.#folders.has(parent)) return;
    this.#folders.add(parent);
    this.add(parent, "folder");
  }

  find(query: string, limit: number, folders: boolean): PathMatch[] {
    const search = query.trim().replace(/^\.?\//, "");
    const words = fold(search).split(/\s+/).filter(Boolean);
    const shortlist = this.#shortlist(words, folders, Math.max(limit, SHORTLIST));
    if (words.length === 0) {
      const depth = ({ path }: Candidate): number => path.split("/").length;
      shortlist.sort((a, b) => depth(a) - depth(b) || (a.folded < b.folded ? -1 : 1));
      return shortlist.slice(0, limit).map(({ path, kind }) => ({ path, kind, indexes: [] }));
    }
    const scored = shortlist.flatMap(({ path, kind }) => {
      const nameStart = path.lastIndexOf("/") + 1;
      const inName = fuzzysort.single(search, fuzzysort.prepare(path.slice(nameStart)));
      const inPath = fuzzysort.single(search, fuzzysort.prepare(path));
      // People mostly type a file's name, so a match there counts for more than one spread over its folders.
      const [match, offset] = inName && inName.score * 1.5 >= (inPath?.score ?? 0) ? [inName, nameStart] : [inPath, 0];
      if (!match) return [];
      const score = match === inName ? match.score * 1.5 : match.score;
      return { score, match: { path, kind, indexes: match.indexes.map((index) => index + offset) } };
    });
    scored.sort((a, b) => b.score - a.score || a.match.path.length - b.match.path.length);
    return scored.slice(0, limit).map(({ match }) => match);
  }

  /** The best candidates by tier and then by length, found with one pass and a bucket sort. */
  #shortlist(words: string[], folders: boolean, count: number): Candidate[] {
    const letters = lettersOf(words.join(""));
    const buckets: Candidate[][] = Array.from({ length: TIERS * (LONGEST_RANKED + 1) }, () => []);
    for (const candidate of this.#candidates) {
      if ((candidate.letters & letters) !== letters || (!folders && candidate.kind === "folder")) continue;
      let tier = 0;
      for (const word of words) tier = Math.max(tier, tierOf(candidate, word));
      const bucket = buckets[tier * (LONGEST_RANKED + 1) + Math.min(candidate.path.length, LONGEST_RANKED)];
      if (bucket && bucket.length < count) bucket.push(candidate);
    }
    const best: Candidate[] = [];
    for (const bucket of buckets) if (best.length < count) best.push(...bucket);
    return best.slice(0, count);
  }
}
