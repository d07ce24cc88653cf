import { readdir } from "node:fs/promises";

const PROCESSES_AT_ONCE = 32;

/** Visits the processes in Linux's /proc. Failures are ignored: a process may be gone, or someone else's. */
export async function forEachProcess(visit: (pid: number) => Promise<void>): Promise<void> {
  const pids = (await readdir("/proc").catch(() => [])).map(Number).filter(Number.isInteger);
  for (let start = 0; start < pids.length; start += PROCESSES_AT_ONCE) {
    await Promise.allSettled(pids.slice(start, start + PROCESSES_AT_ONCE).map(visit));
  }
}
