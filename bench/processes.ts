import { readdirSync, readFileSync } from "node:fs";

/** Linux reports CPU time in hundredths of a second. */
const MS_PER_TICK = 10;

export function withDescendants(pid: number): number[] {
  const tasks = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  const children = tasks.flatMap((task) => read(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => withDescendants(Number(child)))];
}

/** In MiB. */
export function memoryOf(pids: number[], kind: "Pss" | "Rss"): number {
  const kib = (pid: number): number =>
    Number(read(`/proc/${pid}/smaps_rollup`).match(`\\n${kind}:\\s+(\\d+)`)?.[1] ?? 0);
  return pids.reduce((sum, pid) => sum + kib(pid), 0) / 1024;
}

/** The milliseconds of CPU used so far, by all threads. `withChildren` adds those of children that have ended. */
export function cpuOf(pids: number[], { withChildren = false } = {}): number {
  const ticks = pids.flatMap((pid) => {
    const stat = read(`/proc/${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields.slice(11, withChildren ? 15 : 13).map(Number);
  });
  return ticks.reduce((sum, count) => sum + count, 0) * MS_PER_TICK;
}

function read(path: string): string {
  return unlessGone(() => readFileSync(path, "utf8"), "");
}

/** A process can end between being listed and being looked at. */
export function unlessGone<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch {
    return otherwise;
  }
}
