import { realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import { KeyedQueue } from "@/lib/keyed-queue";
import { createRunner } from "@/server/runner";
import { contains } from "@/server/runner/confinement";
import { createPods } from "@/server/runner/kubernetes";
import { mirrorToPod, runScript } from "@/server/runner/kubernetes/copy";
import { randomName, type WorkspacePod } from "@/server/runner/kubernetes/workspace-pod";
import type { Deps } from "@/server/services";
import { existingFolder, projectRoot, stateFolder } from "./folders";
import { moveToVolume, requireFolder } from "./move-to-volume";
import { type Entry, newWorkspaceId, type Registry } from "./registry";
import type { NewWorkspace, Storage, Volumes, Workspace } from "./types";

type Needs = Deps<"config" | "log" | "settings" | "lifetime">;

/** Each workspace on a volume of its own, with its runner in a pod. A folder of the server is copied at first use. */
export async function onVolumes({ config, log, settings, lifetime }: Needs, registry: Registry): Promise<Storage> {
  if (!config.team) throw new AppError("bad_request", "WHEELHOUSE_KUBERNETES_IMAGE needs --team.");
  // Pods have the data folder's path, but none of the links that lead there.
  config.dataDir = await realpath(config.dataDir);
  const { dataDir, env, packageRoot } = config;
  const installation = settings.define("kubernetes.installation", z.string(), "");
  if (!installation.get()) await installation.set(randomName());
  const volumes = registry.entries().flatMap(({ volume }) => volume ?? []);
  const cluster = await createPods(config, { id: installation.get(), volumes }, log);

  /** By the workspace's id, from before it has a row. */
  const pods = new Map<string, WorkspacePod>();
  const adding = new Map<string, Promise<Workspace>>();
  const fresh = new Set<string>();
  const inTurn = new KeyedQueue();
  lifetime.onClose(() => Promise.all([...pods.keys()].map(closePod)).finally(cluster.stopWaiting));

  const entryOf = (id: string): Entry | undefined => registry.entries().find(({ workspace }) => workspace.id === id);
  const entryAt = (root: string): Entry | undefined =>
    registry.entries().find(({ workspace }) => workspace.root === root);

  /** With `fromServer`, a missing volume is filled from the server's folder, and the workspace then saved with it. */
  function openPod(workspace: NewWorkspace & { id: string }, fromServer: boolean): WorkspacePod {
    const { id, root } = workspace;
    const pod: WorkspacePod = cluster.open({
      root,
      stateDir: stateFolder(dataDir, id),
      volume: entryOf(id)?.volume ?? null,
      source: fromServer
        ? {
            check() {
              cluster.admit(root);
              requireFolder(root);
            },
            async copy(runner) {
              await moveToVolume(runner, { dataDir, workspace, all: registry.list(), guarded: cluster.guarded });
              await pod.keep((volume) => registry.save(workspace, volume));
            },
          }
        : undefined,
    });
    pods.set(id, pod);
    return pod;
  }

  function podOf(id: string): WorkspacePod {
    const top = registry.get(registry.get(id).parentId ?? id);
    return pods.get(top.id) ?? openPod({ id: top.id, root: top.root }, true);
  }

  async function closePod(id: string): Promise<void> {
    const pod = pods.get(id);
    pods.delete(id);
    await pod?.runner.close();
  }

  async function addFromServer(folder: NewWorkspace): Promise<Workspace> {
    cluster.admit(folder.root);
    const id = entryAt(folder.root)?.workspace.id ?? folder.id ?? newWorkspaceId();
    try {
      await openPod({ ...folder, id }, true).start();
    } catch (error) {
      await closePod(id);
      throw error;
    }
    fresh.add(id);
    return registry.get(id);
  }

  const isKept = (entry?: Entry): boolean => entry !== undefined && (!entry.removed || entry.volume !== null);

  const service: Volumes = {
    stopWaiting: cluster.stopWaiting,
    status: (id) => podOf(id).status,
    onChange: (id, listener) => podOf(id).onChange(listener),
    start: (id) => podOf(id).start(),
    mirror: (id, folder) => {
      const { runner } = podOf(id);
      return inTurn.add(`${runner.root}\0${folder}`, () => mirrorToPod(runner, folder));
    },
    closedRoots: () =>
      registry.entries().flatMap((entry) => (entry.removed && entry.volume ? entry.workspace.root : [])),
    isUnused: async (id) => fresh.has(id) && (await podOf(id).runner.files.list("")).length === 0,
    async delete(id) {
      // The cluster is asked first, so that a refusal changes nothing.
      const volume = entryOf(id)?.volume;
      if (volume) await cluster.deleteVolume(volume);
      await closePod(id);
      await registry.change(id, { removed: true, volume: null });
      // A pod that ended while the cluster was away is still there, and would keep the claim from going.
      if (volume) await cluster.discard(volume);
    },
  };

  return {
    volumes: service,

    async add(folder) {
      if (folder.parentId) return registry.save(folder);
      const typed = resolve(folder.root);
      const root = isKept(entryAt(typed)) ? typed : await existingFolder(folder.root);
      if (isKept(entryAt(root))) return registry.save({ ...folder, root });
      const added = adding.get(root) ?? addFromServer({ ...folder, root }).finally(() => adding.delete(root));
      adding.set(root, added);
      return added;
    },

    async addHome(folder) {
      const root = await existingFolder(folder);
      cluster.admit(root);
      return registry.save({ root });
    },

    async draft(name) {
      const taken = [
        ...registry.entries().map(({ workspace }) => workspace),
        ...[...pods.values()].map((p) => p.runner),
      ];
      const roots = taken.map(({ root }) => root);
      const workspace = { id: newWorkspaceId(), root: projectRoot(dataDir, name, roots) };
      const pod = openPod(workspace, false);
      return {
        folder: workspace.root,
        runner: pod.runner,
        async finish() {
          await pod.start();
          return pod.keep((volume) => registry.save(workspace, volume));
        },
        close: async () => (entryOf(workspace.id) ? undefined : closePod(workspace.id)),
      };
    },

    open({ id, root, parentId }) {
      const pod = podOf(id);
      return parentId
        ? pod.guest({ root, stateDir: stateFolder(dataDir, id) })
        : { ...pod.runner, close: () => closePod(id) };
    },

    borrow(folder, workspace) {
      if (workspace) return undefined;
      // Agents are installed once, on the server, and mirrored from there. Installing runs none of their code.
      const isInstall = contains(join(dataDir, "agents"), folder);
      if (isInstall) return createRunner({ root: folder, stateDir: folder, env, packageRoot, log });
      const id = newWorkspaceId();
      const pod = cluster.open({ root: folder, stateDir: stateFolder(dataDir, id), volume: null, scratch: true });
      pods.set(id, pod);
      return { ...pod.runner, close: () => closePod(id) };
    },

    async makeFolder(parentId, folder) {
      await runScript(podOf(parentId).runner, 'mkdir -p "$1" && mkdir "$2"', dirname(folder), folder);
    },

    async deleteFolder(parentId, folder, only) {
      await runScript(podOf(parentId).runner, only ? 'rmdir "$1"' : 'rm -rf "$1"', folder);
    },
  };
}
