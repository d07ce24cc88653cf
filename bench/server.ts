import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { memoryOf, unlessGone, withDescendants } from "./processes";
import type { Product, Site } from "./products/types";
import { now } from "./stats";

const START_LIMIT_MS = 60_000;

export interface RunningServer {
  startMs: number;
  /** In MiB, over the server's whole process tree. */
  memory(kind: "Pss" | "Rss"): number;
  stop(): Promise<void>;
  /** Ends the whole tree with no warning. */
  kill(): Promise<void>;
}

const running = new Set<ChildProcess>();

/** Ends the servers that a failed or interrupted measure left. */
export function killProducts(): void {
  for (const { pid } of running) killAll(withDescendants(pid as number));
}

function killAll(pids: number[]): void {
  for (const pid of pids) unlessGone(() => process.kill(pid, "SIGKILL"), false);
}

export async function startProduct(product: Product, site: Site): Promise<RunningServer> {
  const { command, args, env } = product.launch(site);
  const start = now();
  const child = spawn(command, args, { cwd: site.folder, env: { ...site.env, ...env }, stdio: "ignore" });
  await once(child, "spawn");
  running.add(child);
  const exited = once(child, "exit").then(() => running.delete(child));
  // Every product is timed to its page. Ours shows that only once someone has signed in.
  const path = Object.keys(site.headers).length > 0 ? "" : product.healthPath;
  const answers = (): Promise<boolean> =>
    fetch(site.url + path, { headers: site.headers, signal: AbortSignal.timeout(1000) }).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await answers())) {
    if (!running.has(child) || now() - start > START_LIMIT_MS) throw new Error(`${product.name} did not start.`);
    await delay(5);
  }
  const tree = (): number[] => withDescendants(child.pid as number);
  async function kill(pids: number[]): Promise<void> {
    killAll(pids);
    await exited;
  }
  return {
    startMs: now() - start,
    memory: (kind) => memoryOf(tree(), kind),
    async stop() {
      if (!running.has(child)) return;
      const pids = tree();
      child.kill();
      await Promise.race([exited, delay(3000)]);
      await kill(pids);
    },
    kill: () => kill(tree()),
  };
}
