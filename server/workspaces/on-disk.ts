import { mkdir, mkdtemp, rename, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AppError } from "@/lib/errors";
import { createRunner } from "@/server/runner";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { existingFolder, projectRoot, stateFolder } from "./folders";
import type { Registry } from "./registry";
import type { Storage, Workspace } from "./types";

/** Where the runners of folders on this machine come from. */
export interface Runners {
  /** Refuses a folder that cannot be a workspace. */
  admit(root: string): void;
  open(workspace: Workspace): Runner;
  /** Absent where a workspace's own runner reaches every folder. */
  borrow?(folder: string, workspace?: Workspace): Runner;
  /** Resolves when no other workspace's processes can see the new one. */
  added(workspace: Workspace): Promise<void>;
}

function localRunners({ config, log }: Deps<"config" | "log">): Runners {
  const { env, packageRoot, dataDir } = config;
  return {
    admit() {},
    async added() {},
    open: ({ id, root }) => createRunner({ root, stateDir: stateFolder(dataDir, id), env, packageRoot, log }),
  };
}

const deleteFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** Workspaces as folders of the server. `lend` is `Workspaces.borrow`. */
export async function onDisk(
  deps: Deps<"config" | "log">,
  registry: Registry,
  lend: (folder: string) => Pick<Runner, "close"> & { runner: Runner },
): Promise<Storage> {
  const { config } = deps;
  if (registry.entries().some(({ volume }) => volume)) {
    throw new AppError(
      "conflict",
      "This installation's workspaces are on Kubernetes volumes, and what the server has of them is out of date. Start it with --team and WHEELHOUSE_KUBERNETES_IMAGE.",
    );
  }
  const runners = config.team
    ? await (await import("./sandboxed")).sandboxedRunners(deps, registry.list)
    : localRunners(deps);
  const staging = join(config.dataDir, "cloning");
  let swept: Promise<void> | undefined;

  const add: Storage["add"] = async (folder) => {
    const root = await existingFolder(folder.root);
    if (config.team && folder.parentId && root !== folder.root) {
      throw new AppError("forbidden", "The worktree's folder is a symbolic link, which is not followed.");
    }
    runners.admit(root);
    const isNew = !registry.list().some((known) => known.root === root);
    const workspace = await registry.save({ ...folder, root });
    if (isNew) await runners.added(workspace);
    return workspace;
  };

  return {
    add,
    addHome: (root) => add({ root }),
    volumes: null,
    open: runners.open,
    borrow: (folder, workspace) => runners.borrow?.(folder, workspace),
    deleteFolder: (_parentId, folder, only) => (only ? rmdir(folder) : deleteFolder(folder)),

    async makeFolder(_parentId, folder) {
      await mkdir(dirname(folder), { recursive: true });
      await mkdir(folder);
    },

    async draft(name) {
      swept ??= deleteFolder(staging);
      await swept;
      await Promise.all([join(config.dataDir, "projects"), staging].map((path) => mkdir(path, { recursive: true })));
      const folder = await mkdtemp(join(staging, "draft-"));
      const { runner, close } = lend(folder);
      return {
        folder,
        runner,
        async finish() {
          await close();
          const root = projectRoot(config.dataDir, name);
          await rename(folder, root);
          return add({ root });
        },
        close: () => close().finally(() => deleteFolder(folder)),
      };
    },
  };
}
