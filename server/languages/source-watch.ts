import { posix } from "node:path";
import { parentOf } from "@/lib/files";
import type { Runner } from "@/server/runner/types";

export interface SourceChange {
  path: string;
  change: "created" | "changed" | "deleted";
}

const MAX_WATCHED_FOLDERS = 500;
const SETTLE_MS = 50;
/** Files that say how a project is built, and so what its sources mean. */
const PROJECT_FILE = /(\.(json|toml|lock|mod|cfg)|-lock\.yaml)$/;

/** Follows, on disk, the folders that hold one language's sources and that ignore rules do not hide. */
export class SourceWatch {
  #files = new Set<string>();
  readonly #watches = new Map<string, () => void>();
  readonly #touched = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #work: Promise<void>;
  #closed = false;

  constructor(
    private readonly runner: Runner,
    private readonly isSource: (path: string) => boolean,
    private readonly report: (changes: SourceChange[]) => void,
  ) {
    this.#work = this.#scan().then(
      () => {},
      () => {},
    );
  }

  /** Also follows the folder of a file that is in use, even past the limit or under an ignore rule. */
  include(path: string): void {
    this.#watch(parentOf(path));
  }

  /** Reports at once what has been noticed so far. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // The next change scans again, so a failed scan loses nothing for good.
    this.#work = this.#work.then(() => this.#settle()).catch(() => {});
    return this.#work;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const stop of this.#watches.values()) stop();
  }

  #matters(path: string): boolean {
    return this.isSource(path) || PROJECT_FILE.test(path);
  }

  #watch(folder: string): void {
    if (this.#closed || this.#watches.has(folder)) return;
    const stop = this.runner.watch(folder, (names) => {
      const paths = names?.map((name) => posix.join(folder, name)) ?? [
        folder,
        ...[...this.#files].filter((path) => parentOf(path) === folder),
      ];
      for (const path of paths) if (posix.basename(path) !== ".git") this.#touched.add(path);
      this.#timer ??= setTimeout(() => this.flush(), SETTLE_MS);
    });
    this.#watches.set(folder, stop);
  }

  async #scan(): Promise<SourceChange[]> {
    const before = this.#files;
    this.#files = new Set((await this.runner.listFiles()).filter((path) => this.#matters(path)));
    const folders = new Set([""]);
    for (const path of this.#files) {
      if (this.isSource(path))
        for (let folder = parentOf(path); !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
    }
    for (const folder of [...folders].sort((a, b) => a.length - b.length)) {
      if (this.#watches.size < MAX_WATCHED_FOLDERS) this.#watch(folder);
    }
    return [
      ...[...this.#files].filter((path) => !before.has(path)).map((path) => ({ path, change: "created" as const })),
      ...[...before].filter((path) => !this.#files.has(path)).map((path) => ({ path, change: "deleted" as const })),
    ];
  }

  async #settle(): Promise<void> {
    const touched = [...this.#touched];
    this.#touched.clear();
    const changes: SourceChange[] = [];
    let reshaped = false;
    for (const path of touched) {
      const stat = await this.runner.files.stat(path).catch(() => null);
      if (stat?.kind === "folder" || this.#watches.has(path)) {
        reshaped = true;
        if (stat && this.#watches.size < MAX_WATCHED_FOLDERS) this.#watch(path);
        changes.push({ path, change: stat ? "created" : "deleted" });
      } else if (this.#matters(path)) {
        changes.push({ path, change: !stat ? "deleted" : this.#files.has(path) ? "changed" : "created" });
        if (stat) this.#files.add(path);
        else this.#files.delete(path);
      }
    }
    const all = reshaped ? changes.concat(await this.#scan()) : changes;
    if (all.length > 0 && !this.#closed) this.report(all);
  }
}
