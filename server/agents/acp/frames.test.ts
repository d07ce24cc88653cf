import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_FRAME_CHARS, readFrames } from "./frames";

async function read(chunks: Uint8Array[]) {
  const messages = [];
  for await (const message of ReadableStream.from(chunks).pipeThrough(readFrames(() => {}))) messages.push(message);
  return messages;
}

test("messages survive any noise and any cut between bytes", async () => {
  const line = fc.oneof(
    fc.string({ unit: "binary" }).map((text) => ({ jsonrpc: "2.0", method: text })),
    fc.constantFrom("", "\r", "42", "null", "{}", "[]", "{broken", "\x1b[1mBanner\x1b[0m"),
  );
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 40 }), async (lines, size) => {
    const bytes = Buffer.from(lines.map((item) => (typeof item === "string" ? item : JSON.stringify(item))).join("\n"));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    expect(await read(chunks)).toEqual(lines.filter((item) => typeof item !== "string"));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a line without an end is refused at the limit", async () => {
  const megabyte = Buffer.alloc(2 ** 20, "x");
  await expect(read(Array(MAX_FRAME_CHARS / 2 ** 20 + 1).fill(megabyte))).rejects.toThrow("more than 64 MB");
});
