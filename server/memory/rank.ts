import type { Episode } from "@/lib/memory";

/** Stands in for the number of episodes, which is slow to count. No ranked word is in more than half as many. */
const EPISODES = 2000;
/** BM25's usual constants. */
const K1 = 1.2;
const B = 0.75;

/**
 * Each episode's score, best and then newest first, from the ids that each word matched. The index's own ranking
 * would weigh a word by every workspace's episodes, and takes several times as long.
 */
export function byRarity(matches: number[][]): Map<number, number> {
  const scores = new Map<number, number>();
  for (const ids of matches) {
    const weight = Math.log(EPISODES / ids.length);
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
  }
  return new Map([...scores].sort((a, b) => b[1] - a[1] || b[0] - a[0]));
}

/** A long episode has more words by chance, so its score counts for less. */
export function withLengths(episodes: Episode[], scores: Map<number, number>): Episode[] {
  const average = episodes.reduce((sum, { content }) => sum + content.length, 0) / episodes.length;
  const score = ({ id, content }: Episode): number =>
    (scores.get(Number(id)) ?? 0) / (1 + K1 * (1 - B + (B * content.length) / average));
  return episodes.toSorted((a, b) => score(b) - score(a));
}
