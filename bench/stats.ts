/** Wall-clock milliseconds with a fraction, comparable between processes and the browser. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

export function percentile(values: number[], rank: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor((sorted.length * rank) / 100))] ?? Number.NaN;
}

/** The median of several runs, one after another. */
export async function median(runs: number, measure: (run: number) => Promise<number>): Promise<number> {
  const values: number[] = [];
  for (let run = 0; run < runs; run++) values.push(await measure(run));
  return percentile(values, 50);
}
