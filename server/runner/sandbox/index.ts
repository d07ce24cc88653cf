import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { Logger } from "pino";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";
import { ownHost } from "@/server/local-url";
import { contains } from "../confinement";
import { createRemoteRunner, type RemoteRunner } from "../remote";
import type { Forward } from "../remote/protocol";
import type { Launched } from "../remote/supervisor";
import { admitFolder } from "./admission";
import { startSandbox, type Tools } from "./bubblewrap";
import { checkSandbox, findTools } from "./check";
import type { View } from "./mounts";
import { programFile } from "./program-file";
import { findProgram, installedPaths, pathFolders, realOrNull, runtimePaths } from "./programs";
import { blockedRanges, sandboxEnvironment, sharedPaths, sharedPorts } from "./settings";

/** The folders of the data folder that every sandbox may read. */
const SHARED_DATA = ["agents", "skills"];

export interface Place {
  root: string;
  /** The folder with the state of its runner, and that which is its home. Without them, nothing is kept. */
  kept?: { stateDir: string; home: string };
  /** Asked at each start. `others` are hidden, but for what is `writable` in them. */
  folders(): { writable: string[]; others: string[] };
  idleMs?: number;
}

export interface Sandboxes {
  /** Refuses a folder that cannot be given to a sandbox. */
  admit(root: string): void;
  runner(place: Place): RemoteRunner;
}

type Settings = Pick<Config, "dataDir" | "packageRoot" | "env" | "host" | "port">;

/** Refuses if this machine has no sandbox to give. `config.dataDir` must hold no symlinks. */
export async function createSandboxes(config: Settings, log: Logger): Promise<Sandboxes> {
  const { dataDir } = config;
  const packageRoot = realOrNull(config.packageRoot) ?? config.packageRoot;
  const env = sandboxEnvironment(config.env, packageRoot);
  const [paths, ports] = [sharedPaths(config.env), sharedPorts(config.env)];
  const blocked = blockedRanges(config.env);
  const tools = findTools(env);
  const problem = await checkSandbox(env);
  if (problem || typeof tools === "string") {
    throw new AppError("unavailable", `Team mode runs each workspace in a sandbox, and none is available.\n${problem}`);
  }
  const shared = SHARED_DATA.map((name) => join(dataDir, name));
  await Promise.all(shared.map((folder) => mkdir(folder, { recursive: true })));
  const serverHome = realOrNull(config.env.HOME || homedir());
  const program = await programFile(packageRoot);
  const runtime = real(
    runtimePaths(packageRoot, [process.execPath, config.env.WHEELHOUSE_AGENT_NODE, findProgram("node", env.PATH)]),
  );
  const examples = real([join(packageRoot, "examples")]);
  const onPath = real(pathFolders(env.PATH));
  // The server looks for agents and Node there too, and npm has put the project's own programs in front.
  config.env = { ...config.env, PATH: onPath.join(delimiter) };
  env.PATH = [...onPath, `${env.HOME}/.local/bin`].join(delimiter);

  function admit(root: string): void {
    const coversHome = serverHome !== null && contains(root, serverHome);
    const exposed = onPath.find((folder) => contains(root, folder) && !(coversHome && contains(serverHome, folder)));
    admitFolder(root, { dataDir, serverHome, exposed, holdsProgram: root === packageRoot || within(runtime, root) });
  }

  function viewOf({ kept, folders }: Place): View {
    const { writable, others } = folders();
    const guarded = [dataDir, ...others, ...writable];
    const hidden = [dataDir, serverHome ?? "/", ...others].filter((path) => path !== "/" && realOrNull(path) === path);
    const readable = [
      ...[runtime, examples, shared, paths].flat(),
      ...onPath.filter((folder) => !within([...hidden, ...writable], folder)),
      ...installedPaths(config.env.PATH).filter((path) => !within(guarded, path)),
      // An installation inside the workspace is read-only as a whole, since its scripts build what the server runs.
      ...(within(writable, packageRoot) ? [packageRoot] : []),
    ];
    return { hidden, readable, writable: kept ? [...writable, kept.stateDir] : writable };
  }

  return {
    admit,
    runner(place) {
      const { root, kept, idleMs } = place;
      async function launch(): Promise<Launched> {
        admit(root);
        for (const folder of Object.values(kept ?? {})) await mkdir(folder, { recursive: true, mode: 0o700 });
        const command = [process.execPath, program];
        const sandbox = await startSandbox({
          ...viewOf(place),
          tools: tools as Tools,
          command,
          blocked,
          home: kept?.home,
        });
        return { ...sandbox, forwards: forwardsOf(config, ports) };
      }
      return createRemoteRunner({ root, stateDir: kept?.stateDir ?? "/tmp/state", env, launch, log, idleMs });
    },
  };
}

/** The server's own port, and `ports` of its loopback. */
export function forwardsOf(config: Settings, ports: number[]): Forward[] {
  const own = config.port > 0 ? [{ host: ownHost(config), port: config.port }] : [];
  return [...own, ...ports.filter((port) => port !== config.port).map((port) => ({ host: "localhost", port }))];
}

function real(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => realOrNull(path) ?? []))];
}

function within(folders: string[], path: string): boolean {
  return folders.some((folder) => contains(folder, path));
}
