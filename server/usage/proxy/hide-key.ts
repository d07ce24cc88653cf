import { isSecret } from "./endpoints";

/** Replaces the key in a stream. It holds back only an ending that could be the start of the key. */
export async function* hideKey(chunks: AsyncIterable<Uint8Array>, apiKey: string | null): AsyncIterable<Uint8Array> {
  if (!apiKey || !isSecret(apiKey)) return yield* chunks;
  let held = "";
  for await (const chunk of chunks) {
    // Keys are ASCII, and Latin-1 carries every other byte through unchanged.
    const text = (held + Buffer.from(chunk).toString("latin1")).replaceAll(apiKey, "[key]");
    let cut = Math.max(0, text.length - apiKey.length + 1);
    while (!apiKey.startsWith(text.slice(cut))) cut++;
    held = text.slice(cut);
    if (cut > 0) yield Buffer.from(text.slice(0, cut), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}
