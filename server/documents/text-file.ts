import { MAX_TEXT_BYTES, type Unreadable } from "@/lib/documents/protocol";
import { AppError } from "@/lib/errors";
import { type LoadedFile, loadFile } from "@/server/runner/load-file";
import type { Runner } from "@/server/runner/types";
import { type Decoded, decodeText, encodeText } from "./codec";
import type { DocumentStore, FileKey } from "./store";

export interface DiskText extends Decoded {
  bytes: Uint8Array;
}

const TOO_LARGE = `is larger than ${MAX_TEXT_BYTES / 1024 / 1024} MB, the limit for text files`;
/** How often a write starts over because another program changed the file under it. */
const MAX_WRITE_ATTEMPTS = 5;

export class UnreadableFile extends AppError {
  constructor(
    readonly reason: Unreadable,
    path: string,
  ) {
    const problem = { missing: "does not exist", binary: "is a binary file", too_large: TOO_LARGE }[reason];
    super(
      ({ missing: "not_found", binary: "bad_request", too_large: "too_large" } as const)[reason],
      `${path} ${problem}.`,
    );
  }
}

/** One file on disk, as text in its own encoding. */
export class TextFile {
  #ahead: Promise<LoadedFile | null> | undefined;

  constructor(
    readonly key: FileKey,
    readonly runner: Runner,
    private readonly store: DocumentStore,
  ) {}

  /** Runs `task` with the disk already being read, for its first `read` to take. */
  async readingAhead<T>(task: () => Promise<T>): Promise<T> {
    this.#ahead = this.#load();
    this.#ahead.catch(() => {});
    return task().finally(() => {
      this.#ahead = undefined;
    });
  }

  #load(): Promise<LoadedFile | null> {
    return loadFile(this.runner.files, this.key.path, MAX_TEXT_BYTES);
  }

  async read(): Promise<DiskText | Unreadable> {
    const { path } = this.key;
    const loading = this.#ahead ?? this.#load();
    this.#ahead = undefined;
    try {
      const found = await loading;
      if (!found) return "missing";
      const { kind, bytes } = found;
      if (kind === "folder") throw new AppError("bad_request", `${path || "."} is a folder, not a file.`);
      if (!bytes) return "too_large";
      const decoded = await decodeText(bytes, await this.store.encoding(this.key));
      return decoded ? { ...decoded, bytes } : "binary";
    } catch (error) {
      if (error instanceof AppError && error.code === "not_found") return "missing";
      throw error;
    }
  }

  /** Fails unless it is text or missing, and gives null for missing. */
  replaceable(disk: DiskText | Unreadable): DiskText | null {
    if (disk === "missing") return null;
    return this.readable(disk);
  }

  readable(disk: DiskText | Unreadable): DiskText {
    if (typeof disk === "string") throw new UnreadableFile(disk, this.key.path);
    return disk;
  }

  /** Null if the file is no longer `over`, in which case nothing was written. */
  async write(text: string, over: DiskText | null, like: Decoded | null = over): Promise<DiskText | null> {
    const bytes = await encodeText(text, like);
    if (bytes.length > MAX_TEXT_BYTES)
      throw new AppError("too_large", `The new text of ${this.key.path} ${TOO_LARGE}.`);
    const decoded = await decodeText(bytes, like?.encoding);
    if (!decoded) throw new AppError("bad_request", `The new text of ${this.key.path} has a NUL character.`);
    try {
      await this.runner.files.write(this.key.path, bytes, { expected: over?.bytes ?? null });
      return { ...decoded, bytes };
    } catch (error) {
      if (error instanceof AppError && error.code === "conflict") return null;
      throw error;
    }
  }

  /** Runs a read and write until the write goes through, which `attempt` reports with true. */
  async untilWritten(attempt: () => Promise<boolean>): Promise<void> {
    for (let count = 0; count < MAX_WRITE_ATTEMPTS; count++) if (await attempt()) return;
    throw new AppError("conflict", `Another program keeps changing ${this.key.path}. Try again when it has finished.`);
  }
}
