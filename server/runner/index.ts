import { join } from "node:path";
import type { Logger } from "pino";
import { outboundFetch } from "@/server/outbound";
import { Confinement } from "./confinement";
import { userEnvironment } from "./environment";
import { createFiles } from "./files";
import { connectTo } from "./loopback";
import { PathIndex } from "./path-index";
import { listeningPorts } from "./ports";
import { Processes } from "./processes";
import { openPty } from "./pty";
import { Ripgrep } from "./ripgrep";
import { createTrash } from "./trash";
import type { Runner } from "./types";
import { Watcher } from "./watcher";

export interface RunnerOptions {
  root: string;
  stateDir: string;
  /** The variables the server was started with. Processes get them without our own settings and secrets. */
  env: Record<string, string | undefined>;
  packageRoot: string;
  log: Logger;
}

/** A runner inside the server's own process. It confines paths, but its processes have all of the user's rights. */
export function createRunner({ root, stateDir, env, packageRoot, log }: RunnerOptions): Runner {
  const paths = new Confinement(root);
  const processes = new Processes(paths, userEnvironment(env, packageRoot), log);
  const ripgrep = new Ripgrep(paths, processes, stateDir);
  const index = new PathIndex(() => ripgrep.listFiles());
  const onEntriesChanged = (): void => index.markStale();
  const watcher = new Watcher(paths, onEntriesChanged, log);

  return {
    root,
    stateDir,
    files: createFiles(paths, stateDir, onEntriesChanged),
    trash: createTrash(paths, join(stateDir, "trash"), onEntriesChanged),
    watch: (folder, listener, options) => watcher.watch(folder, listener, options),
    watchFault: () => watcher.fault,
    onWatchFault: (listener) => watcher.onFault(listener),
    listFiles: async (options) => (await ripgrep.listFiles(options)).sort(),
    findPaths: (query, options) => index.find(query, options),
    search: (query, signal) => ripgrep.search(query, signal),
    spawn: (options) => processes.spawn(options),
    exec: (options) => processes.exec(options),
    pty: (options) => openPty(processes, options),
    listeningPorts: () => listeningPorts(paths.realRoot),
    connect: connectTo,
    fetch: outboundFetch,
    async close() {
      watcher.close();
      index.close();
      ripgrep.hints.forget();
      await processes.close();
    },
  };
}
