import { rmdir } from "node:fs/promises";
import { AppError } from "@/lib/errors";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { onDisk } from "./on-disk";
import { loadRegistry } from "./registry";
import type { Storage, Workspaces } from "./types";

export { existingFolder } from "./folders";

export async function createWorkspaces(
  deps: Deps<"config" | "db" | "settings" | "log" | "lifetime">,
): Promise<Workspaces> {
  const { config, lifetime } = deps;
  const registry = await loadRegistry(deps);
  const { find, get, list } = registry;
  const storage: Storage = config.env.WHEELHOUSE_KUBERNETES_IMAGE?.trim()
    ? await (await import("./on-volumes")).onVolumes(deps, registry)
    : await onDisk(deps, registry, borrow);
  const { add, draft, makeFolder, deleteFolder, volumes } = storage;
  const runners = new Map<string, Runner>();
  lifetime.onClose(() => Promise.all([...runners.values()].map((runner) => runner.close())));
  const home = await storage.addHome(config.folder);

  function runner(id: string): Runner {
    const found = runners.get(id) ?? storage.open(get(id));
    runners.set(id, found);
    return found;
  }

  function borrow(folder: string, id?: string): ReturnType<Workspaces["borrow"]> {
    const borrowed = storage.borrow(folder, id === undefined ? undefined : get(id));
    return { runner: borrowed ?? runner(id ?? home.id), close: async () => borrowed?.close() };
  }

  /** `hide` takes it off the list. */
  async function takeAway(id: string, hide: () => Promise<void>): Promise<void> {
    if (id === home.id) throw new AppError("conflict", "The folder that the server was started on cannot be removed.");
    const closing = runner(id);
    await hide();
    await closing.close();
    runners.delete(id);
  }

  const remove = (id: string): Promise<void> => takeAway(id, () => registry.change(id, { removed: true }));

  async function deleteVolume(id: string): Promise<void> {
    if (!volumes || get(id).parentId) throw new AppError("bad_request", `${get(id).name} has no volume of its own.`);
    await takeAway(id, () => volumes.delete(id));
  }

  return {
    ...{ home, find, get, list, add, draft, makeFolder, deleteFolder, volumes, runner, borrow, remove, deleteVolume },
    async retract(id) {
      const { root } = get(id);
      const isUnused = await volumes?.isUnused(id).catch(() => false);
      await (isUnused ? deleteVolume(id) : remove(id));
      // It stays if it holds the files of a project that was removed earlier.
      await rmdir(root).catch(() => {});
    },
  };
}
