import { fetchOver } from "../http";
import type { ExecResult, Files, Runner, SearchMatch } from "../types";
import type { Call } from "./call";
import { nextItem, nextReply, resultOf } from "./connection";
import { openRemotePty, spawnRemote } from "./remote-processes";
import { remoteWatches } from "./remote-watches";
import { type RemoteOptions, Supervisor } from "./supervisor";
import { Tunnel } from "./tunnel";

export interface RemoteRunner extends Runner {
  /** Ends the runner and its processes. The next call, or any watch, starts a new one. */
  restart(): Promise<void>;
  /** Starts the runner if need be, and keeps it until `release` is called. */
  hold(): Promise<{ release(): void }>;
}

/** A runner in another process, which `launch` starts on demand. Most calls take one round trip. */
export function createRemoteRunner(options: RemoteOptions): RemoteRunner {
  const { root, stateDir, log } = options;
  const supervisor = new Supervisor(options);
  const closed = new AbortController();

  function remote<T>(method: string): (...args: unknown[]) => Promise<T> {
    return (...args) => supervisor.use((connection) => connection.ask(method, ...args));
  }

  const write: Files["write"] = (path, bytes, options) =>
    bytes instanceof Uint8Array
      ? remote<void>("files.write")(path, bytes, options)
      : supervisor.use((connection) => upload(connection.start("writeStream", path, options), bytes));

  async function connect(port: number, host?: string): Promise<Tunnel> {
    const { connection, release } = await supervisor.hold();
    try {
      const call = connection.start("connect", port, host);
      await nextItem(call);
      return new Tunnel(call).on("close", release);
    } catch (error) {
      release();
      throw error;
    }
  }

  return {
    root,
    stateDir,
    files: {
      write,
      stat: remote("files.stat"),
      list: remote("files.list"),
      resolve: remote("files.resolve"),
      read: remote("files.read"),
      createFolder: remote("files.createFolder"),
      move: remote("files.move"),
      copy: remote("files.copy"),
      remove: remote("files.remove"),
    },
    trash: {
      put: remote("trash.put"),
      list: remote("trash.list"),
      restore: remote("trash.restore"),
      empty: remote("trash.empty"),
    },
    ...remoteWatches(supervisor, closed.signal, log),
    listFiles: remote("listFiles"),
    findPaths: remote("findPaths"),
    listeningPorts: remote("listeningPorts"),
    spawn: (options) => spawnRemote(supervisor, options),
    pty: (options) => openRemotePty(supervisor, root, options),

    exec: ({ signal, ...options }) =>
      supervisor.use(async (connection) => {
        signal?.throwIfAborted();
        const call = connection.start("exec", options);
        const stopListening = cancelOn(signal, call);
        return resultOf<ExecResult>(call).finally(() => {
          stopListening();
          signal?.throwIfAborted();
        });
      }),

    async *search(query, signal) {
      const { connection, release } = await supervisor.hold();
      let call: Call | undefined;
      let stopListening = (): void => {};
      try {
        call = connection.start("search", query);
        stopListening = cancelOn(signal, call);
        for (let reply = await nextReply(call); "item" in reply && !signal.aborted; reply = await nextReply(call)) {
          yield reply.item as SearchMatch[];
        }
      } finally {
        stopListening();
        call?.close();
        release();
      }
    },

    connect,
    fetch: fetchOver(connect),
    hold: () => supervisor.hold(),
    restart: () => supervisor.stop(),
    close() {
      closed.abort();
      return supervisor.close();
    },
  };
}

/** The runner still answers a cancelled call, once the work has really stopped. */
function cancelOn(signal: AbortSignal | undefined, call: Call): () => void {
  const cancel = (): void => call.finish();
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  return () => signal?.removeEventListener("abort", cancel);
}

async function upload(call: Call, source: AsyncIterable<Uint8Array>): Promise<void> {
  const result = resultOf<void>(call);
  const settled = result.catch(() => {});
  try {
    for await (const bytes of source) {
      if (call.ended.aborted) break;
      await call.send(bytes);
    }
    await call.send(null);
  } catch (error) {
    call.finish();
    await settled;
    throw error;
  }
  return result;
}
