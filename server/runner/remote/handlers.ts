import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { AppError } from "@/lib/errors";
import { forEachProcess } from "../proc";
import { REAPER_NAME } from "../process-groups";
import type { Runner, SearchQuery, WatchOptions, WriteOptions } from "../types";
import type { Call } from "./call";
import { processHandlers, received } from "./process-handlers";
import { splice, Tunnel } from "./tunnel";

/** What it returns is the call's result. `call.ended` fires when the server cancels. */
export type Handler = (call: Call, ...args: never[]) => unknown;

/** Methods whose arguments and result are plain data. */
function plain(prefix: string, methods: object): Record<string, Handler> {
  return Object.fromEntries(
    Object.entries(methods).map(([name, method]) => [prefix + name, (_call, ...args) => method(...args)]),
  );
}

async function untilCancelled({ ended }: Call, stop: () => void): Promise<void> {
  if (!ended.aborted) await once(ended, "abort");
  stop();
}

export function handlersFor(runner: Runner): Record<string, Handler> {
  const { listFiles, findPaths, listeningPorts, close } = runner;
  return {
    ...plain("", { listFiles, findPaths, listeningPorts, close, hasProcesses }),
    ...plain("files.", runner.files),
    ...plain("trash.", runner.trash),
    ...processHandlers(runner),
    ...networkHandlers(runner),

    writeStream: (call, path: string, options?: WriteOptions) => runner.files.write(path, received(call), options),

    watch(call, folder: string, options?: WatchOptions) {
      const report = (item: string[] | null): void => void call.send({ item });
      return untilCancelled(call, runner.watch(folder, report, options));
    },

    watchFault: (call) =>
      untilCancelled(
        call,
        runner.onWatchFault(() => void call.send({ item: runner.watchFault() })),
      ),

    async search(call, query: SearchQuery) {
      for await (const item of runner.search(query, call.ended)) await call.send({ item });
    },
  };
}

function networkHandlers(runner: Runner): Record<string, Handler> {
  const waiting = new Map<number, Socket>();
  let lastId = 0;
  return {
    async connect(call, port: number, host?: string) {
      const socket = await runner.connect(port, host);
      void call.send({ item: null });
      await splice(socket, new Tunnel(call));
    },

    /** Only the server starts calls, so it is told of each connection, and comes for it with `accept`. */
    async listen(call, port: number) {
      const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
        waiting.set(
          ++lastId,
          socket.on("error", () => {}),
        );
        void call.send({ item: lastId });
      });
      await once(server.listen(port, "127.0.0.1"), "listening");
      void call.send({ item: null });
      await untilCancelled(call, () => server.close());
    },

    async accept(call, id: number) {
      const socket = waiting.get(id);
      if (!socket) throw new AppError("not_found", "That connection is gone.");
      waiting.delete(id);
      await splice(socket, new Tunnel(call));
    },
  };
}

/** Whether anything but the runner runs in its process namespace, such as a server started with nohup. */
async function hasProcesses(): Promise<boolean> {
  let found = false;
  await forEachProcess(async (pid) => {
    const command = pid === 1 || pid === process.pid ? "" : await readFile(`/proc/${pid}/cmdline`, "utf8");
    if (command && !command.includes(`\0${REAPER_NAME}\0`)) found = true;
  });
  return found;
}
