import fs from "node:fs";
import { basename } from "node:path";
import { differences, type FolderSnapshot, snapshotFolder } from "./folder-poller";
import { codeOf } from "./fs-errors";
import { isStagingName } from "./staging";

const BATCH_MS = 5;
/** A folder that never stops changing is reported this often. */
const BUSY_BATCH_MS = 25;
const POLL_MS = 500;
const MAX_NAMES_PER_BATCH = 1000;

/** Changed names, each with whether the entry itself appeared, vanished or was replaced. Null: anything. */
export type Changes = Map<string, boolean> | null;

interface Owner {
  /** The folder's absolute path. Throws while there is none. */
  locate(): string;
  onChanges(changes: Changes): void;
  onFault(): void;
}

/** Follows one folder by its name. While it is missing, or the system refuses a watcher, it is polled. */
export class FolderWatch {
  /** Why the system refused a watcher. */
  fault: string | null = null;
  #watcher: fs.FSWatcher | undefined;
  #pending: Changes = new Map();
  #flushTimer: NodeJS.Timeout | undefined;
  #flushedAt = 0;
  #pollTimer: NodeJS.Timeout | undefined;
  #snapshot: FolderSnapshot | undefined;
  #closed = false;

  constructor(private readonly owner: Owner) {
    this.#attach();
  }

  /** Call when the name may now stand for another folder. */
  reattach(): void {
    const wasWatching = this.#watcher !== undefined;
    this.#attach();
    if (wasWatching || this.#watcher) this.#note(null, true);
  }

  close(): void {
    this.#closed = true;
    this.#watcher?.close();
    clearTimeout(this.#flushTimer);
    clearTimeout(this.#pollTimer);
  }

  #locate(): string | null {
    try {
      return this.owner.locate();
    } catch {
      return null;
    }
  }

  #attach(): void {
    if (this.#closed) return;
    const absolute = this.#locate();
    this.#watcher?.close();
    this.#watcher = undefined;
    if (absolute === null) {
      this.#fallBack(null);
      return;
    }
    try {
      this.#watcher = fs.watch(absolute, { persistent: false }, (type, name) => {
        this.#note(name, type === "rename");
        // The folder's own removal arrives under its own name.
        if (type === "rename" && name === basename(absolute)) this.reattach();
      });
      this.#watcher.on("error", (error) => this.#fallBack(error));
      this.#snapshot = undefined;
      this.#setFault(null);
    } catch (error) {
      this.#fallBack(error);
    }
  }

  #fallBack(error: unknown): void {
    this.#watcher?.close();
    this.#watcher = undefined;
    const code = codeOf(error);
    this.#setFault(["", "ENOENT", "ENOTDIR", "EACCES"].includes(code) ? null : code);
    this.#pollAfter(POLL_MS);
  }

  #setFault(fault: string | null): void {
    if (fault === this.fault) return;
    this.fault = fault;
    queueMicrotask(this.owner.onFault);
  }

  #pollAfter(wait: number): void {
    if (!this.#closed) this.#pollTimer ??= setTimeout(() => void this.#poll(), wait).unref();
  }

  async #poll(): Promise<void> {
    const started = Date.now();
    if (!this.#watcher) this.reattach();
    if (!this.#watcher) {
      const absolute = this.#locate();
      const [before, after] = [this.#snapshot, absolute ? await snapshotFolder(absolute) : new Map()];
      this.#snapshot = after;
      if (before) for (const [name, entryChanged] of differences(before, after)) this.#note(name, entryChanged);
      else if (absolute) this.#note(null, true);
    }
    this.#pollTimer = undefined;
    // A large folder is polled less often, so that polling takes at most a tenth of the time.
    if (!this.#watcher) this.#pollAfter(Math.max(POLL_MS, 10 * (Date.now() - started)));
  }

  #note(name: string | null, entryChanged: boolean): void {
    if (this.#closed || (name && isStagingName(name))) return;
    if (!name || !this.#pending || this.#pending.size >= MAX_NAMES_PER_BATCH) this.#pending = null;
    else this.#pending.set(name, entryChanged || this.#pending.get(name) === true);
    this.#flushTimer ??= setTimeout(
      () => this.#flush(),
      Math.max(BATCH_MS, this.#flushedAt + BUSY_BATCH_MS - performance.now()),
    );
  }

  #flush(): void {
    const changes = this.#pending;
    this.#pending = new Map();
    this.#flushTimer = undefined;
    this.#flushedAt = performance.now();
    this.owner.onChanges(changes);
  }
}
