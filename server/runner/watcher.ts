import { basename, dirname } from "node:path";
import type { Logger } from "pino";
import type { Confinement } from "./confinement";
import { type Changes, FolderWatch } from "./folder-watch";
import type { WatchOptions } from "./types";

interface Subscriber extends WatchOptions {
  listener(names: string[] | null): void;
}

interface Watched {
  watch: FolderWatch;
  subscribers: Set<Subscriber>;
  leaveParent(): void;
}

/** One non-recursive watcher for each folder that someone looks at, and for the folders above it. */
export class Watcher {
  readonly #folders = new Map<string, Watched>();
  readonly #faultListeners = new Set<() => void>();
  #fault: string | null = null;

  constructor(
    private readonly paths: Confinement,
    private readonly onEntriesChanged: () => void,
    private readonly log: Logger,
  ) {}

  get fault(): string | null {
    return this.#fault;
  }

  onFault(listener: () => void): () => void {
    this.#faultListeners.add(listener);
    return () => this.#faultListeners.delete(listener);
  }

  watch(path: string, listener: Subscriber["listener"], options?: WatchOptions): () => void {
    const folder = this.paths.relative(this.paths.lexical(path));
    const watched = this.#folders.get(folder) ?? this.#open(folder);
    const subscriber = { ...options, listener };
    watched.subscribers.add(subscriber);
    return () => {
      if (!watched.subscribers.delete(subscriber) || watched.subscribers.size > 0) return;
      this.#folders.delete(folder);
      watched.watch.close();
      watched.leaveParent();
      if (watched.watch.fault) this.#updateFault();
    };
  }

  close(): void {
    for (const { watch } of this.#folders.values()) watch.close();
    this.#folders.clear();
  }

  #open(folder: string): Watched {
    const subscribers = new Set<Subscriber>();
    const watch = new FolderWatch({
      locate: () => this.paths.targetSync(folder),
      onChanges: (changes) => this.#deliver(subscribers, changes),
      onFault: () => this.#updateFault(),
    });
    // A system watcher follows the folder it was opened on. Only the parent sees the name pass to another.
    const onParentChange = (names: string[] | null): void => {
      if (!names || names.includes(basename(folder))) watch.reattach();
    };
    const leaveParent = folder ? this.watch(dirname(folder), onParentChange, { entriesOnly: true }) : () => {};
    const watched = { watch, subscribers, leaveParent };
    this.#folders.set(folder, watched);
    return watched;
  }

  #deliver(subscribers: Set<Subscriber>, changes: Changes): void {
    const all = changes && [...changes.keys()];
    const entries = all?.filter((name) => changes?.get(name)) ?? null;
    if (entries?.length !== 0) this.onEntriesChanged();
    for (const { listener, entriesOnly } of subscribers) {
      const names = entriesOnly ? entries : all;
      try {
        if (names?.length !== 0) listener(names);
      } catch (error) {
        this.log.error({ err: error }, "A folder listener failed");
      }
    }
  }

  #updateFault(): void {
    const fault = [...this.#folders.values()].find(({ watch }) => watch.fault)?.watch.fault ?? null;
    if (fault === this.#fault) return;
    this.#fault = fault;
    if (fault) this.log.warn(`The system refused a file watcher (${fault}), so folders are polled instead`);
    for (const listener of this.#faultListeners) listener();
  }
}
