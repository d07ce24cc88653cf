import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { FuzzyPaths } from "./fuzzy-paths";
import type { PathMatch } from "./types";

/** Up to this many paths, listing is quick enough to do for every search. */
const ALWAYS_FRESH_PATHS = 3000;
const FRESH_MS = 3000;
const FORGET_AFTER_MS = 10 * 60 * 1000;
const PATHS_PER_TURN = 5000;

/**
 * Keeps a workspace's paths in memory while people search them. A large list is searched as it is and renewed in
 * the background. A search waits for the new list only when the old one has no answer.
 */
export class PathIndex {
  #paths: FuzzyPaths | undefined;
  #listedAt = Number.NEGATIVE_INFINITY;
  #listing: Promise<FuzzyPaths> | undefined;
  #forgetTimer: NodeJS.Timeout | undefined;

  constructor(private readonly listFiles: () => Promise<string[]>) {}

  markStale(): void {
    this.#listedAt = Number.NEGATIVE_INFINITY;
  }

  async find(query: string, { limit, folders = false }: { limit: number; folders?: boolean }): Promise<PathMatch[]> {
    clearTimeout(this.#forgetTimer);
    this.#forgetTimer = setTimeout(() => this.close(), FORGET_AFTER_MS).unref();
    if (this.#paths && this.#paths.size > ALWAYS_FRESH_PATHS) {
      const matches = this.#paths.find(query, limit, folders);
      if (performance.now() - this.#listedAt > FRESH_MS) this.#renew().catch(() => this.close());
      if (matches.length > 0 || !this.#listing) return matches;
    }
    return (await this.#renew()).find(query, limit, folders);
  }

  close(): void {
    clearTimeout(this.#forgetTimer);
    this.#paths = undefined;
  }

  #renew(): Promise<FuzzyPaths> {
    this.#listing ??= this.#list().finally(() => {
      this.#listing = undefined;
    });
    return this.#listing;
  }

  async #list(): Promise<FuzzyPaths> {
    this.#listedAt = performance.now();
    const [{ FuzzyPaths }, files] = await Promise.all([import("./fuzzy-paths"), this.listFiles()]);
    const paths = new FuzzyPaths();
    for (const [index, file] of files.entries()) {
      paths.add(file);
      if ((index + 1) % PATHS_PER_TURN === 0) await yieldToOthers();
    }
    this.#paths = paths;
    return paths;
  }
}
