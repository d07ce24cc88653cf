import type { Readable, Writable } from "node:stream";

const READ_AHEAD_BYTES = 256 * 1024;

/** Node 20's `Readable.toWeb` counts chunks instead of bytes, and throws if data follows a cancel. */
export function readableOf(source: Readable): ReadableStream<Uint8Array> {
  let open = true;
  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        source.on("data", (chunk: Buffer) => {
          if (!open) return;
          controller.enqueue(chunk);
          if ((controller.desiredSize ?? 0) <= 0) source.pause();
        });
        source.on("error", (error) => {
          open = false;
          controller.error(error);
        });
        source.on("close", () => open && controller.close());
      },
      pull: () => void source.resume(),
      cancel() {
        open = false;
        source.resume();
      },
    },
    { highWaterMark: READ_AHEAD_BYTES, size: (chunk) => chunk.byteLength },
  );
}

export function writableOf(sink: Writable): WritableStream<Uint8Array> {
  // A broken pipe reaches the writer through the callback below.
  sink.on("error", () => {});
  return new WritableStream({
    write: (chunk) =>
      new Promise((resolve, reject) => sink.write(chunk, (error) => (error ? reject(error) : resolve()))),
    close: () => void sink.end(),
    abort: () => void sink.destroy(),
  });
}
