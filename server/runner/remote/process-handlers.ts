import { AppError } from "@/lib/errors";
import type { Process, Pty, Runner, SpawnOptions } from "../types";
import type { Call } from "./call";
import type { Handler } from "./handlers";
import type { PtyInput } from "./protocol";

/** Terminal output that may wait for the connection before the program is made to wait. */
const MAX_UNSENT_CHARS = 64 * 1024;

/** The bytes that the server sends, up to a null. A call that ends before it was cut off. */
export async function* received(call: Call): AsyncGenerator<Uint8Array> {
  for (let bytes = await call.next<Uint8Array | null>(); bytes !== null; bytes = await call.next<Uint8Array | null>()) {
    if (!bytes) throw new AppError("unavailable", "The data was cut off.");
    yield bytes;
  }
}

/** The server names each process, and each of its pipes is a call of its own, with its own flow control. */
export function processHandlers(runner: Runner): Record<string, Handler> {
  /** Kept past the exit, since what a process left behind can still be killed. */
  const killers = new Map<number, Process["kill"]>();
  const outputs = new Map<string, ReadableStream<Uint8Array>>();
  const inputs = new Map<number, WritableStream<Uint8Array>>();
  const ptys = new Map<number, Pty>();

  return {
    exec: (call, options: Parameters<Runner["exec"]>[0]) => runner.exec({ ...options, signal: call.ended }),

    async spawn(call, id: number, options: SpawnOptions) {
      const { stdin, stdout, stderr, exited, kill } = await runner.spawn(options);
      killers.set(id, kill);
      inputs.set(id, stdin);
      outputs.set(`${id} stdout`, stdout).set(`${id} stderr`, stderr);
      void call.send({ item: null });
      return exited.finally(() => inputs.delete(id));
    },

    async output(call, id: number, name: string) {
      const reader = outputs.get(`${id} ${name}`)?.getReader();
      outputs.delete(`${id} ${name}`);
      if (!reader) return;
      call.ended.addEventListener("abort", () => void reader.cancel().catch(() => {}));
      for (let read = await reader.read(); !read.done; read = await reader.read())
        await call.send({ item: read.value });
    },

    async input(call, id: number) {
      const writer = inputs.get(id)?.getWriter();
      if (!writer) throw new AppError("unavailable", "The process has ended.");
      try {
        for await (const bytes of received(call)) await writer.write(bytes);
      } finally {
        await writer.close().catch(() => {});
      }
    },

    async kill(_call, id: number) {
      await (ptys.get(id)?.kill ?? killers.get(id))?.();
      killers.delete(id);
    },

    async pty(call, id: number, options: Parameters<Runner["pty"]>[0]) {
      const pty = await runner.pty(options);
      ptys.set(id, pty);
      killers.set(id, pty.kill);
      void call.send({ item: pty.program });
      void relayPty(call, pty);
      return pty.exited.finally(() => ptys.delete(id));
    },

    foreground: (_call, id: number) => ptys.get(id)?.foreground(),
    folder: (_call, id: number) => ptys.get(id)?.folder(),
  };
}

async function relayPty(call: Call, pty: Pty): Promise<void> {
  let unsent = 0;
  let asked = false;
  let paused = false;
  function regulate(): void {
    if (paused === (asked || unsent > MAX_UNSENT_CHARS)) return;
    paused = !paused;
    if (paused) pty.pause();
    else pty.resume();
  }
  pty.onData(async (item) => {
    unsent += item.length;
    regulate();
    await call.send({ item });
    unsent -= item.length;
    regulate();
  });
  for (let input = await call.next<PtyInput>(); input; input = await call.next<PtyInput>()) {
    if ("write" in input) pty.write(input.write);
    else if ("resize" in input) pty.resize(input.resize);
    else asked = input.paused;
    regulate();
  }
}
