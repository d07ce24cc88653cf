import { homedir } from "node:os";
import { delimiter } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import type { Config } from "@/server/config";
import { contains } from "../confinement";
import { forwardsOf } from "../sandbox";
import { admitFolder } from "../sandbox/admission";
import { programFile } from "../sandbox/program-file";
import { realOrNull } from "../sandbox/programs";
import { sandboxEnvironment, sharedPorts } from "../sandbox/settings";
import { Cluster } from "./cluster";
import { POD_GIT_CONFIG } from "./link";
import { reconcile } from "./reconcile";
import { kubernetesSettings } from "./settings";
import { type PodHost, type PodPlace, WorkspacePod } from "./workspace-pod";

const DISCARD_AGAIN_MS = 5000;

export interface Pods {
  /** The folders of the server that no workspace may get a copy of. */
  readonly guarded: string[];
  /** Refuses a path at which no volume can be mounted. */
  admit(root: string): void;
  /** Nothing is made until its runner is used. */
  open(place: PodPlace): WorkspacePod;
  /** Deletes a volume with all that it holds, as soon as its pod has stopped. */
  deleteVolume(name: string): Promise<void>;
  /** Deletes all that has a volume's name, and keeps trying if the cluster is away. */
  discard(name: string): Promise<void>;
  /** Ends every wait for a pod. Those that run go on, and no more start. */
  stopWaiting(): void;
}

interface Installation {
  /** Tells its objects from those of others in the namespace. */
  id: string;
  /** The volumes that its workspaces name. */
  volumes: string[];
}

type Settings = Pick<Config, "dataDir" | "packageRoot" | "env" | "host" | "port">;

/** Says where pods would run, or throws why they cannot. It changes nothing. */
export async function checkCluster(env: Config["env"]): Promise<string> {
  const cluster = new Cluster(kubernetesSettings(env), env);
  await cluster.checkRights();
  return `pods in the namespace ${cluster.namespace}`;
}

/** Refuses if the cluster cannot be used. `config.dataDir` must hold no symlinks. */
export async function createPods(config: Settings, installation: Installation, log: Logger): Promise<Pods> {
  const { dataDir } = config;
  const packageRoot = realOrNull(config.packageRoot) ?? config.packageRoot;
  const serverHome = realOrNull(config.env.HOME || homedir());
  const settings = kubernetesSettings(config.env);
  const ports = sharedPorts(config.env);
  const env = sandboxEnvironment(config.env, packageRoot);
  const cluster = new Cluster(settings, config.env);
  await cluster.checkRights();
  await reconcile(cluster, installation.id, installation.volumes, log);
  const closed = new AbortController();

  async function discard(name: string): Promise<void> {
    await Promise.all([cluster.deleteSecret(name), cluster.deletePod(name), cluster.deleteClaim(name)]).catch(() => {
      delay(DISCARD_AGAIN_MS, name, { ref: false, signal: closed.signal }).then(discard, () => {});
    });
  }

  const host: PodHost = {
    ...{ settings, dataDir, cluster, discard, log },
    stopping: closed.signal,
    installation: installation.id,
    command: [process.execPath, await programFile(packageRoot)],
    env: { ...env, PATH: [env.PATH, `${env.HOME}/.local/bin`].join(delimiter), GIT_CONFIG_SYSTEM: POD_GIT_CONFIG },
    forwards: () => forwardsOf(config, ports),
  };
  return {
    guarded: serverHome ? [dataDir, serverHome] : [dataDir],
    admit(root) {
      const holdsProgram = [packageRoot, ...host.command].some((path) => contains(root, path));
      admitFolder(root, { dataDir, serverHome, holdsProgram });
    },
    open: (place) => new WorkspacePod(host, place),
    deleteVolume: (name) => cluster.deleteClaim(name),
    discard,
    stopWaiting: () => closed.abort(),
  };
}
