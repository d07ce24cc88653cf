import { mkdir } from "node:fs/promises";
import { createServer } from "node:http2";
import { Duplex } from "node:stream";
import type { Logger } from "pino";
import { AppError } from "@/lib/errors";
import { createRunner } from "..";
import type { Runner } from "../types";
import { Call } from "./call";
import { type Handler, handlersFor } from "./handlers";
import {
  CONNECTION_WINDOW_BYTES,
  errorReply,
  type Opening,
  PROTOCOL_VERSION,
  type Request,
  SESSION_OPTIONS,
} from "./protocol";

/** Serves one runner on a stream. Resolves when the stream has closed and the runner's processes have ended. */
export async function serveRunner(stream: Duplex, log: Logger, complete = (env: Opening["env"]) => env): Promise<void> {
  let runner: Runner | undefined;
  let handlers: Record<string, Handler> = { open };

  async function open(_call: Call, { version, root, stateDir, env }: Opening): Promise<void> {
    if (version !== PROTOCOL_VERSION) {
      throw new AppError("unavailable", "The runner and the server are of different versions. Restart Wheelhouse.");
    }
    await mkdir(stateDir, { recursive: true });
    runner = createRunner({ root, stateDir, env: complete(env), packageRoot: root, log });
    handlers = handlersFor(runner);
  }

  async function answer(call: Call): Promise<void> {
    try {
      const { method, args } = (await call.next<Request>()) ?? { method: "", args: [] };
      const handler = Object.hasOwn(handlers, method) ? handlers[method] : undefined;
      if (!handler) throw new AppError("bad_request", `The runner has no method "${method}".`);
      void call.send({ result: await handler(call, ...(args as never[])) });
    } catch (error) {
      void call.send(errorReply(error));
    }
    call.close();
  }

  const server = createServer(SESSION_OPTIONS);
  server.on("stream", (request) => {
    const call = new Call(request);
    if (!request.destroyed) request.respond({ ":status": 200 });
    void answer(call);
  });
  await new Promise((resolve) => {
    server.on("session", (session) => session.on("close", resolve).setLocalWindowSize(CONNECTION_WINDOW_BYTES));
    server.emit("connection", alwaysReading(stream.on("end", resolve).on("close", resolve)));
  });
  await runner?.close();
}

/**
 * Node's HTTP/2 stops reading while it writes, so two ends that both fill the socket wait for each other for ever.
 * This end reads on. What it buffers is bounded by the windows that it has granted.
 */
function alwaysReading(stream: Duplex): Duplex {
  const eager = new Duplex({ read() {}, write: (bytes, _encoding, done) => void stream.write(bytes, done) });
  stream.on("data", (bytes) => eager.push(bytes)).on("error", () => eager.destroy());
  return eager;
}
