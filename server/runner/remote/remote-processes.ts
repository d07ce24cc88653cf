import { posix } from "node:path";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Exit, Process, Pty, Runner, SpawnOptions } from "../types";
import type { Call } from "./call";
import { type Connection, nextItem, nextReply, RunnerLost, resultOf } from "./connection";
import type { PtyInput } from "./protocol";
import type { Supervisor } from "./supervisor";

const READ_AHEAD_BYTES = 256 * 1024;
const KILLED: Exit = { code: null, signal: "SIGKILL" };
const STOPPED = "The workspace's sandbox stopped.";

let lastId = 0;

/** Starts a call whose first item says that the process runs, and whose result is its exit. */
async function begin<First>(supervisor: Supervisor, method: string, options: unknown) {
  const { connection, release } = await supervisor.hold();
  try {
    const id = ++lastId;
    const call = connection.start(method, id, options);
    const first = await nextItem<First>(call);
    const kill = (): Promise<void> => connection.ask<void>("kill", id).catch(() => {});
    return { connection, release, id, call, first, kill };
  } catch (error) {
    release();
    throw error;
  }
}

export async function spawnRemote(supervisor: Supervisor, options: SpawnOptions): Promise<Process> {
  const { connection, release, id, call, kill } = await begin(supervisor, "spawn", options);
  const exited = resultOf<Exit>(call)
    .catch(() => KILLED)
    .finally(release);
  return {
    stdin: writable(connection.start("input", id), exited),
    stdout: readable(connection.start("output", id, "stdout")),
    stderr: readable(connection.start("output", id, "stderr"), `${STOPPED}\n`),
    exited,
    kill,
  };
}

/** Ends as a pipe does when its process is killed, if the runner is lost, and then with `lastWords`. */
function readable(call: Call, lastWords?: string): ReadableStream<Uint8Array> {
  let cancelled = false;
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const reply = await nextReply(call).catch((error: Error) => error);
        if (cancelled) return;
        if ("item" in reply) return controller.enqueue(reply.item as Uint8Array);
        if (reply instanceof RunnerLost && lastWords) controller.enqueue(Buffer.from(lastWords));
        controller.close();
      },
      cancel() {
        cancelled = true;
        call.close();
      },
    },
    { highWaterMark: READ_AHEAD_BYTES, size: (chunk) => chunk.byteLength },
  );
}

function writable(call: Call, exited: Promise<Exit>): WritableStream<Uint8Array> {
  let open = true;
  const end = (): void => {
    open = false;
    call.close();
  };
  void Promise.race([resultOf(call), exited]).then(end, end);
  return new WritableStream({
    write(bytes) {
      if (!open) throw new AppError("unavailable", "The process no longer reads its input.");
      return call.send(bytes);
    },
    close: () => void call.send(null),
    abort: end,
  });
}

export async function openRemotePty(
  supervisor: Supervisor,
  root: string,
  options: Parameters<Runner["pty"]>[0],
): Promise<Pty> {
  const { connection, release, id, call, first: program, kill } = await begin<string>(supervisor, "pty", options);
  const output = createEmitter<string>();
  const send = (input: PtyInput): void => void call.send(input);
  // The caller adds its listener first.
  const exited = new Promise(setImmediate)
    .then(() => resultOf<Exit, string>(call, output.emit))
    .catch(async (error: unknown) => {
      if (error instanceof RunnerLost) output.emit(`\r\n${STOPPED}\r\n`);
      await kill();
      return KILLED;
    })
    .finally(release);
  return {
    program,
    exited,
    kill,
    onData: (listener) => void output.on(listener),
    write: (write) => send({ write }),
    resize: ({ cols, rows }) => send({ resize: { cols, rows } }),
    pause: () => send({ paused: true }),
    resume: () => send({ paused: false }),
    foreground: () => askText(connection, "foreground", id, program),
    folder: () => askText(connection, "folder", id, posix.resolve(root, options.cwd ?? "")),
  };
}

async function askText(connection: Connection, method: string, id: number, onceEnded: string): Promise<string> {
  const text = await connection.ask(method, id).catch(() => null);
  return typeof text === "string" ? text : onceEnded;
}
