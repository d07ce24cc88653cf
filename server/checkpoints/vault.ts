import type { Logger } from "pino";
import { headCommit } from "@/server/git/revisions";
import type { Runner } from "@/server/runner/types";
import type { Limits } from "./limits";
import type { Records } from "./records";
import { ShadowGit } from "./shadow-git";
import { type Snapshot, Snapshots } from "./snapshots";
import { isUntidy, tidy } from "./tidy";

/** For this long after a capture, little is likely to have changed, and another in advance would only be in the way. */
const WARM_MS = 60_000;

interface VaultOptions {
  workspaceId: string;
  runner: Runner;
  dataDir: string;
  records: Records;
  limits: Limits;
  log: Logger;
  /** Whether a turn is running in the workspace. */
  isBusy(): boolean;
}

/** One workspace's shadow git directory, and the queue that everything which writes to it waits in. */
export class Vault {
  readonly runner: Runner;
  readonly git: ShadowGit;
  readonly limits: Limits;
  readonly #snapshots: Snapshots;
  readonly #heads = new WeakMap<Promise<Snapshot>, Promise<string | null>>();
  #tail: Promise<unknown> = Promise.resolve();
  #nextCapture: Promise<Snapshot> | null = null;
  #tidying: AbortController | null = null;
  #tidyTimer: NodeJS.Timeout | undefined;
  #hasGarbage = false;
  #closed = false;
  #capturedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly options: VaultOptions) {
    this.runner = options.runner;
    this.limits = options.limits;
    this.git = new ShadowGit(this.runner);
    this.#snapshots = new Snapshots(this.runner, this.git, this.limits, options.dataDir);
  }

  get isWarm(): boolean {
    return performance.now() - this.#capturedAt < WARM_MS;
  }

  /** Runs a task alone. Tidying, which can take seconds, gives way to it. */
  exclusive<T>(task: (capture: () => Promise<Snapshot>) => Promise<T>): Promise<T> {
    this.#tidying?.abort();
    this.#tidyLater();
    return this.#enqueue(() => task(() => this.#take()));
  }

  /** A snapshot taken after this call. Callers that wait at the same time share one. */
  capture(): Promise<Snapshot> {
    this.#capturedAt = performance.now();
    this.#nextCapture ??= this.exclusive((capture) => {
      this.#nextCapture = null;
      return capture();
    });
    return this.#nextCapture;
  }

  /** `start` as it would be if only these files had changed since. Its tree may also differ in others. */
  async captureAgain(start: Snapshot, paths: string[]): Promise<Snapshot> {
    if (paths.length === 0) return start;
    const { tree, ignored, skipped } = await this.exclusive(() => this.#take(paths));
    const others = start.skipped.filter(({ path }) => !paths.includes(path));
    return { tree, ignored: [...start.ignored, ...ignored], skipped: [...others, ...skipped] };
  }

  /** Turns that share a snapshot also share the look at HEAD, since each look starts a process. */
  captureWithHead(): Promise<[Snapshot, string | null]> {
    const capture = this.capture();
    const head = this.#heads.get(capture) ?? this.userHead();
    this.#heads.set(capture, head);
    return Promise.all([capture, head]);
  }

  /** The commit that the user's repository has checked out, if any. */
  userHead(): Promise<string | null> {
    return headCommit(this.runner);
  }

  noteGarbage(): void {
    this.#hasGarbage = true;
    this.#tidyLater();
  }

  /** Drops what no turn needs any more. */
  tidy(): Promise<void> {
    const tidying = new AbortController();
    this.#tidying = tidying;
    return this.#enqueue(async () => {
      if (tidying.signal.aborted) return;
      await this.#take();
      await this.#snapshots.advanceHead();
      await tidy({ ...this.options, git: this.git }, tidying.signal);
      this.#hasGarbage = false;
    }).catch((error) => {
      if (!tidying.signal.aborted) throw error;
    });
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#tidyTimer);
    this.#tidying?.abort();
  }

  async #take(only?: string[]): Promise<Snapshot> {
    const snapshot = await this.#snapshots.take(only);
    if (this.#snapshots.headIsBehind) this.#enqueue(() => this.#snapshots.advanceHead()).catch(this.#report);
    return snapshot;
  }

  #enqueue<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#tail.then(task);
    this.#tail = result.catch(() => {});
    return result;
  }

  #tidyLater(): void {
    clearTimeout(this.#tidyTimer);
    if (this.#closed) return;
    this.#tidyTimer = setTimeout(async () => {
      if (this.options.isBusy()) return this.#tidyLater();
      try {
        if (this.#hasGarbage || (await isUntidy(this.git))) await this.tidy();
      } catch (error) {
        this.#report(error);
      }
    }, this.limits.tidyAfterMs).unref();
  }

  readonly #report = (error: unknown): void => {
    if (!this.#closed) this.options.log.warn({ err: error }, "Checkpoint upkeep failed");
  };
}
