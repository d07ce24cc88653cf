import { readdirSync, readFileSync } from "node:fs";

interface Running {
  pid: number;
  parent: number;
  command: string;
}

/** Every live process that this one can see. */
export function listProcesses(): Running[] {
  return readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
        const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
        return state === "Z" ? [] : { pid: Number(pid), parent: Number(parent), command };
      } catch {
        return [];
      }
    });
}

export function descendantsOf(pid: number, all = listProcesses()): Running[] {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}
