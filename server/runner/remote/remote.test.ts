import { createServer } from "node:http2";
import { Duplex, PassThrough } from "node:stream";
import { serialize } from "node:v8";
import fc from "fast-check";
import pino from "pino";
import { expect, test, vi } from "vitest";
import { createRemoteRunner } from ".";
import { Call, MAX_MESSAGE_BYTES } from "./call";

function frame(body: Buffer, length = body.length) {
  const header = Buffer.alloc(4);
  header.writeUInt32BE(length);
  return Buffer.concat([header, body]);
}

test("messages arrive whole however their bytes are cut", async () => {
  const messages = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array(), fc.constant(null)));
  const property = fc.asyncProperty(messages, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
    const stream = new PassThrough({ objectMode: true });
    const call = new Call(stream);
    const bytes = Buffer.concat(sent.map((message) => frame(serialize(message))));
    for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
    stream.end();
    for (const message of [...sent, undefined]) expect(await call.next()).toEqual(message);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["bytes that are no message", frame(Buffer.from("nonsense"))],
  ["a message that is no reply", frame(serialize(7))],
  ["a length above the limit", frame(Buffer.alloc(0), MAX_MESSAGE_BYTES + 1)],
])("a runner that answers with %s is stopped, and the call fails", async (_name, answer) => {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const server = createServer().on("stream", (stream) => {
    stream.on("error", () => {}).respond();
    stream.write(answer);
  });
  server.emit(
    "connection",
    Duplex.from({ readable: up, writable: down }).on("error", () => {}),
  );
  const stream = Duplex.from({ readable: down, writable: up }).on("error", () => {});
  const stop = vi.fn(async () => "");
  const launch = async () => ({ stream, forwards: [], stop });
  const runner = createRemoteRunner({ root: "/w", stateDir: "/s", env: {}, launch, log: pino({ enabled: false }) });
  await expect(runner.files.list("")).rejects.toThrow("could not be started");
  expect(stop).toHaveBeenCalled();
});
