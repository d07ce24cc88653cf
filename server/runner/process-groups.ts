import { type ChildProcessByStdio, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { forEachProcess } from "./proc";

/** Inherited by a process's descendants, so that those which start a session of their own can still be found. */
export const TAG_VARIABLE = "WH_PROCESS_TAG";
export const REAPER_NAME = "wheelhouse-reaper";

const GRACE_MS = 1500;
const LINGER_CHECK_MS = 1000;

/**
 * Each input line is the list of live groups. The input ends when the server does, even by SIGKILL,
 * and the script then ends those groups and every tagged process.
 */
const REAPER = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for signal in TERM KILL; do
  found=
  for group in $groups; do kill -$signal -$group && found=1; done
  for file in $(grep -lsz "^$1" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}
    kill -$signal \${pid%/environ} && found=1
  done
  [ -n "$found" ] && [ $signal = TERM ] || break
  sleep 1
done`;

export interface Group {
  /** Call when the first process has exited. The group stays tracked for as long as it has members. */
  leaderExited(): void;
  /** Asks every member to end, and kills those that stay. */
  end(): Promise<void>;
}

/** Tracks the process groups of one runner, so that none outlives it. */
export class ProcessGroups {
  readonly #live = new Map<number, Group>();
  readonly #tagPrefix = randomBytes(8).toString("hex");
  #tags = 0;
  #reaper: ChildProcessByStdio<Writable, null, null> | undefined;

  constructor(private readonly log: Logger) {}

  newTag(): string {
    return `${this.#tagPrefix}-${++this.#tags}.`;
  }

  track(id: number, tag: string | null, politeSignal: NodeJS.Signals = "SIGTERM"): Group {
    let linger: NodeJS.Timeout | undefined;
    let ending: Promise<void> | undefined;
    // An empty group's number may be given to an unrelated process, so it is never signalled again.
    const isLive = (): boolean => this.#live.get(id) === group;
    const forget = (): void => {
      clearInterval(linger);
      if (isLive() && this.#live.delete(id)) this.#tellReaper();
    };
    const group: Group = {
      leaderExited: () => {
        if (!isLive() || !isAlive(-id)) return forget();
        linger = setInterval(() => isAlive(-id) || forget(), LINGER_CHECK_MS).unref();
      },
      end: () => {
        ending ??= endAll(() => members(isLive() ? id : null, tag), politeSignal).finally(forget);
        return ending;
      },
    };
    this.#live.set(id, group);
    this.#tellReaper();
    return group;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#live.values()].map((group) => group.end()));
    if (this.#tags > 0) await endAll(() => members(null, this.#tagPrefix), "SIGTERM");
    this.#reaper?.kill("SIGKILL");
  }

  #tellReaper(): void {
    if (!this.#reaper && this.#live.size === 0) return;
    this.#reaper ??= this.#startReaper();
    this.#reaper.stdin?.write(`${[...this.#live.keys()].join(" ")}\n`);
  }

  #startReaper(): ChildProcessByStdio<Writable, null, null> {
    const reaper = spawn("/bin/sh", ["-c", REAPER, REAPER_NAME, `${TAG_VARIABLE}=${this.#tagPrefix}`], {
      cwd: "/",
      env: { PATH: "/usr/bin:/bin" } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv,
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const replaceOnNextUse = (): void => {
      if (this.#reaper === reaper) this.#reaper = undefined;
    };
    reaper.on("exit", replaceOnNextUse).on("error", (error) => {
      this.log.warn({ err: error }, "Could not start the process that cleans up after a crash");
      replaceOnNextUse();
    });
    reaper.stdin?.on("error", replaceOnNextUse);
    reaper.unref();
    return reaper;
  }
}

export function isAlive(pid: number): boolean {
  return sendSignal(pid, 0);
}

export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

async function endAll(find: () => Promise<number[]>, politeSignal: NodeJS.Signals): Promise<void> {
  const started = Date.now();
  let left = await find();
  for (const pid of left) sendSignal(pid, politeSignal);
  // A process stuck in the kernel ignores even SIGKILL, so the wait has an end.
  for (let wait = 5; left.length > 0 && Date.now() - started < 3 * GRACE_MS; wait = Math.min(wait * 2, 100)) {
    await delay(wait);
    left = await find();
    if (Date.now() - started > GRACE_MS) for (const pid of left) sendSignal(pid, "SIGKILL");
  }
}

/** What is left to signal: the group as a negative number, and tagged processes outside it. Zombies do not count. */
async function members(group: number | null, tag: string | null): Promise<number[]> {
  const hasMembers = group !== null && isAlive(-group);
  if (!hasMembers && tag === null) return [];
  if (process.platform !== "linux") return hasMembers ? [-group] : [];
  const found = new Set<number>();
  const inspect = async (pid: number): Promise<void> => {
    const stat = await readFile(`/proc/${pid}/stat`, "latin1");
    const [state, , pgid] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (state === "Z") return;
    if (Number(pgid) === group) found.add(-group);
    else if (tag && (await readFile(`/proc/${pid}/environ`)).includes(`${TAG_VARIABLE}=${tag}`)) found.add(pid);
  };
  await forEachProcess(inspect);
  return [...found];
}
