import type { GitStatus } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import { readStatus } from "./status";

/** Gathers the burst of file events that one git command makes. */
const SETTLE_MS = 60;
const MIN_POLL_MS = 3_000;
/** Polling waits this many times as long as the last read took, so that a huge repository costs little. */
const POLL_FACTOR = 30;
/** However many hints come, a read is followed by a rest this many times as long. */
const REST_FACTOR = 3;

/**
 * One workspace's status, kept fresh while someone listens. Only `.git` is watched. Saves and turns are reported
 * through `hint`, and whatever else changes the work tree is found by polling.
 */
export class LiveStatus {
  readonly #listeners = new Set<() => void>();
  #status: Promise<GitStatus> | null = null;
  #shown = "";
  #unwatch: (() => void) | null = null;
  #timer: NodeJS.Timeout | undefined;
  #reading: Promise<void> = Promise.resolve();
  #hinted = false;
  #tookMs = 0;
  #restUntil = 0;

  constructor(private readonly runner: () => Runner) {}

  read(): Promise<GitStatus> {
    return this.#status ?? readStatus(this.runner());
  }

  subscribe(listener: () => void): () => void {
    if (this.#listeners.size === 0) {
      const runner = this.runner();
      this.#unwatch = runner.watch(".git", () => this.hint());
      this.#status = readStatus(runner);
      this.#shown = "";
      this.#reading = this.#status.then((status) => this.#publish(status));
    }
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.stop();
    };
  }

  hint(): void {
    if (this.#hinted || !this.#unwatch) return;
    this.#hinted = true;
    this.#schedule(Math.max(SETTLE_MS, this.#restUntil - performance.now()));
  }

  /** Resolves once listeners have a status that was read after this call. */
  refresh(): Promise<void> {
    this.#reading = this.#reading.then(async () => {
      this.#hinted = false;
      if (!this.#unwatch) return;
      const started = performance.now();
      const status = await readStatus(this.runner());
      this.#tookMs = performance.now() - started;
      this.#restUntil = performance.now() + this.#tookMs * REST_FACTOR;
      this.#publish(status);
    });
    // The workspace may have been removed meanwhile.
    this.#reading = this.#reading.catch(() => this.stop());
    return this.#reading;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#unwatch?.();
    this.#unwatch = null;
    this.#status = null;
    this.#hinted = false;
  }

  #publish(status: GitStatus): void {
    if (!this.#unwatch) return;
    if (!this.#hinted) this.#schedule(Math.max(MIN_POLL_MS, this.#tookMs * POLL_FACTOR));
    const [previous, shown] = [this.#shown, JSON.stringify(status)];
    this.#shown = shown;
    this.#status = Promise.resolve(status);
    if (previous !== "" && previous !== shown) for (const listener of this.#listeners) listener();
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.refresh(), delayMs).unref();
  }
}
