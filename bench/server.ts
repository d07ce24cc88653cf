import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Product, Site } from "./products/types";
import { now } from "./stats";

const START_LIMIT_MS = 60_000;

export interface RunningServer {
  startMs: number;
  /** In MiB, over the server's whole process tree. */
  memory(kind: "Pss" | "Rss"): number;
  stop(): Promise<void>;
}

export async function startProduct(product: Product, site: Site): Promise<RunningServer> {
  const { command, args, env } = product.launch(site);
  const start = now();
  const child = spawn(command, args, { cwd: site.folder, env: { ...site.env, ...env }, stdio: "ignore" });
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const answers = (): Promise<boolean> =>
    fetch(site.url + product.healthPath, { signal: AbortSignal.timeout(1000) }).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await answers())) {
    if (child.exitCode !== null || now() - start > START_LIMIT_MS) throw new Error(`${product.name} did not start.`);
    await delay(10);
  }
  const tree = (): number[] => withDescendants(child.pid as number);
  return {
    startMs: now() - start,
    memory(kind) {
      const kib = (pid: number): number =>
        Number(read(`/proc/${pid}/smaps_rollup`).match(`\\n${kind}:\\s+(\\d+)`)?.[1] ?? 0);
      return tree().reduce((sum, pid) => sum + kib(pid), 0) / 1024;
    },
    async stop() {
      const pids = tree();
      child.kill();
      await Promise.race([exited, delay(3000)]);
      for (const pid of pids) unlessGone(() => process.kill(pid, "SIGKILL"), false);
      await exited;
    },
  };
}

function withDescendants(pid: number): number[] {
  const tasks = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  const children = tasks.flatMap((task) => read(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => withDescendants(Number(child)))];
}

function read(path: string): string {
  return unlessGone(() => readFileSync(path, "utf8"), "");
}

/** A process can end between being listed and being looked at. */
function unlessGone<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch {
    return otherwise;
  }
}
