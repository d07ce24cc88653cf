/** Passes chunks on, and throws `refusal()` in place of the one that would make them more than `maxBytes`. */
export async function* capped(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
  refusal: () => Error,
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) throw refusal();
    yield chunk;
  }
}

/** The whole of a capped stream. */
export async function readCapped(...limited: Parameters<typeof capped>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of capped(...limited)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
