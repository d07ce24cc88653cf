import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { contains } from "@/server/runner/confinement";
import type { RemoteRunner } from "@/server/runner/remote";
import { createSandboxes } from "@/server/runner/sandbox";
import { realOrNull } from "@/server/runner/sandbox/programs";
import type { Deps } from "@/server/services";
import { homeFolder, stateFolder } from "./folders";
import type { Runners } from "./on-disk";
import type { Workspace } from "./types";
import { worktreeFolder } from "./worktree-folder";

/** A sandbox for each workspace. `all` gives the workspaces as they are now. */
export async function sandboxedRunners(
  { config, log }: Deps<"config" | "log">,
  all: () => Workspace[],
): Promise<Runners> {
  // Paths in the data folder are passed into sandboxes, which have none of the links that lead there.
  config.dataDir = await realpath(config.dataDir);
  const { dataDir } = config;
  const sandboxes = await createSandboxes(config, log);
  const runners = new Set<RemoteRunner>();

  function foldersOf(workspace: Workspace): { writable: string[]; others: string[] } {
    const parent = all().find(({ id }) => id === workspace.parentId);
    const repository = parent ? [join(parent.root, ".git")].filter((path) => realOrNull(path) === path) : [];
    return {
      writable: [worktreeFolder(dataDir, workspace) ?? workspace.root, ...repository],
      others: all().flatMap(({ id, root }) => (id === workspace.id ? [] : root)),
    };
  }

  function track(runner: RemoteRunner): RemoteRunner {
    const tracked = { ...runner, close: () => runner.close().finally(() => runners.delete(runner)) };
    runners.add(runner);
    return tracked;
  }

  return {
    admit: sandboxes.admit,

    open(workspace) {
      const { id, root } = workspace;
      const kept = { stateDir: stateFolder(dataDir, id), home: homeFolder(dataDir, id) };
      return track(sandboxes.runner({ root, kept, folders: () => foldersOf(workspace) }));
    },

    borrow(folder, workspace) {
      const folders = (): ReturnType<typeof foldersOf> => {
        const { writable, others } = workspace
          ? foldersOf(workspace)
          : { writable: [], others: all().map(({ root }) => root) };
        return { writable: [...writable, folder], others };
      };
      return track(sandboxes.runner({ root: workspace?.root ?? folder, folders }));
    },

    async added({ root }) {
      if (contains(dataDir, root)) return;
      const around = [...runners].filter((runner) => runner.root !== root && contains(runner.root, root));
      await Promise.all(around.map((runner) => runner.restart()));
    },
  };
}
