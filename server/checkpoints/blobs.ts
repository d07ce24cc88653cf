import type { ShadowGit } from "./shadow-git";
import { blobId, blobIdsOf, type Span, type Version } from "./versions";

/** The contents that one operation works on: some read from the shadow directory, some new. */
export class Blobs {
  readonly #bytes = new Map<string, Uint8Array>();

  constructor(private readonly git: ShadowGit) {}

  async load(ids: string[]): Promise<void> {
    for (const [id, bytes] of await this.git.read(ids.filter((id) => !this.#bytes.has(id)))) this.#bytes.set(id, bytes);
  }

  /** The version must have been loaded or added. */
  bytesOf(version: NonNullable<Version>): Uint8Array;
  bytesOf(version: Version): Uint8Array | null;
  bytesOf(version: Version): Uint8Array | null {
    if (version === null) return null;
    const bytes = this.#bytes.get(version.id);
    if (!bytes) throw new Error(`Blob ${version.id} was not loaded.`);
    return bytes;
  }

  /** Stores new content and returns its id. */
  async add(bytes: Uint8Array): Promise<string> {
    const id = blobId(bytes);
    if (!this.#bytes.has(id)) await this.git.store([bytes]);
    this.#bytes.set(id, bytes);
    return id;
  }
}

/** How much content is held in memory at once. */
const BATCH_BYTES = 32 * 1024 * 1024;

/** Yields each item with its stored contents loaded, reading them a batch at a time. */
export async function* withContents<T extends Span>(git: ShadowGit, items: T[]): AsyncGenerator<[T, Blobs]> {
  const sizes = await git.sizes(blobIdsOf(items), "objectsize");
  const batches: T[][] = [];
  let room = 0;
  for (const item of items) {
    if (room <= 0) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(item);
    room -= blobIdsOf([item]).reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
  }
  for (const batch of batches) {
    const blobs = new Blobs(git);
    await blobs.load(blobIdsOf(batch));
    for (const item of batch) yield [item, blobs];
  }
}
