import { lstat, mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@/lib/errors";
import { NPM_INSTALL_FLAGS, npmError } from "@/server/npm";
import type { Deps } from "@/server/services";
import { installFolder } from "./locate";
import type { Release } from "./profiles/types";

const MEASURE_EVERY_MS = 500;

export type InstallState = { state: "running"; megabytes: number } | { state: "failed"; error: string };

export interface Installer {
  state(id: string): InstallState | null;
  /** Resolves when it has ended, however it ended. A second call joins the first. */
  install(id: string, release: Release): Promise<void>;
  cancel(id: string): Promise<void>;
  uninstall(id: string): Promise<void>;
}

/** npm reports no progress, but it unpacks as it downloads, so the folder's size is a true measure. */
async function megabytesIn(folder: string): Promise<number> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const stats = await Promise.all(names.map((name) => lstat(join(folder, name)).catch(() => null)));
  return Math.round(stats.reduce((sum, stat) => sum + (stat?.size ?? 0), 0) / 2 ** 20);
}

export function createInstaller(
  { config, workspaces, lifetime }: Deps<"config" | "workspaces" | "lifetime">,
  changed: (finished: boolean) => void,
): Installer {
  const states = new Map<string, InstallState>();
  const running = new Map<string, { done: Promise<void>; stop: AbortController }>();
  const discard = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });

  async function measure(id: string, folder: string, signal: AbortSignal): Promise<void> {
    while (await delay(MEASURE_EVERY_MS, true, { signal }).catch(() => false)) {
      const megabytes = await megabytesIn(folder);
      if (signal.aborted) return;
      states.set(id, { state: "running", megabytes });
      changed(false);
    }
  }

  async function run(id: string, release: Release, stop: AbortController): Promise<void> {
    const target = installFolder(config, id);
    // Renamed into place at the end, so that half an install is never found.
    const partial = `${target}.partial`;
    try {
      await discard(partial);
      await mkdir(partial, { recursive: true });
      await writeFile(join(partial, "package.json"), "{}");
      void measure(id, partial, stop.signal);
      const flags = [...NPM_INSTALL_FLAGS, "--engine-strict=false"];
      // With --prefix, npm reads no .npmrc from the workspace that it starts in.
      const args = ["install", "--prefix", partial, ...flags, `${release.package}@${release.version}`];
      const { runner, close } = workspaces.borrow(partial);
      const result = await runner.exec({ command: "npm", args, signal: stop.signal }).finally(close);
      if (result.code !== 0) throw new Error(npmError(result.stderr));
      await discard(target);
      await rename(partial, target);
      states.delete(id);
    } catch (error) {
      if (stop.signal.aborted) states.delete(id);
      else states.set(id, { state: "failed", error: messageOf(error) });
      stop.abort();
      await discard(partial).catch(() => {});
    } finally {
      stop.abort();
      running.delete(id);
      changed(true);
    }
  }

  async function cancel(id: string): Promise<void> {
    running.get(id)?.stop.abort();
    await running.get(id)?.done;
  }
  lifetime.onClose(() => Promise.all([...running.keys()].map(cancel)));

  return {
    state: (id) => states.get(id) ?? null,
    async install(id, release) {
      if (!running.has(id)) {
        const stop = new AbortController();
        states.set(id, { state: "running", megabytes: 0 });
        running.set(id, { stop, done: run(id, release, stop) });
        changed(false);
      }
      await running.get(id)?.done;
    },
    cancel,
    async uninstall(id) {
      await cancel(id);
      await discard(installFolder(config, id));
      changed(true);
    },
  };
}
