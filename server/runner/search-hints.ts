import { ancestorsOf } from "@/lib/files";
import { withoutDot } from "./ripgrep-output";
import { Trigrams } from "./trigrams";

/** Below this, searching every file is as quick as starting a second search. */
export const MIN_HINTED_FILES = 1000;
/** A word made of common letter runs has many false hints. The first search still reads only a small part. */
const MAX_HINTS = 2000;
const MAX_HINTED_SHARE = 0.1;
const MIN_FRESH_MS = 60_000;
/** Reading the workspace again takes at most this share of the time. */
const MAX_READING_SHARE = 0.02;
const FORGET_AFTER_MS = 30 * 60 * 1000;

/**
 * Remembers, while people search, where a text is likely to be. A hint only says where to look first, so it does no
 * harm when it is out of date.
 */
export class SearchHints {
  #trigrams: Trigrams | undefined;
  #freshUntil = 0;
  #forgetTimer: NodeJS.Timeout | undefined;

  /** `printFiles` gives the text of every file, as `Trigrams.read` takes it. */
  constructor(private readonly printFiles: () => AsyncIterable<Uint8Array>) {}

  /** An ignore file that hides all but the likely files and the folders above them. Null without any. */
  ignoreAllButLikely(text: string): string | null {
    if (!this.#trigrams || this.#trigrams.size < MIN_HINTED_FILES) return null;
    const limit = Math.min(MAX_HINTS, this.#trigrams.size * MAX_HINTED_SHARE);
    const likely = this.#trigrams.filesWith(text, limit).map(withoutDot);
    const kept = [...new Set(likely.flatMap((path) => [...ancestorsOf(path), path]))].filter(Boolean);
    if (kept.length === 0) return null;
    return ["*", ...kept.map((path) => `!/${path.replace(/[\\*?[\]{} ]/g, "\\$&")}`)].join("\n");
  }

  /** Reads the workspace, unless that was done lately. */
  async renew(): Promise<void> {
    clearTimeout(this.#forgetTimer);
    this.#forgetTimer = setTimeout(() => this.forget(), FORGET_AFTER_MS).unref();
    const start = performance.now();
    if (start < this.#freshUntil) return;
    this.#freshUntil = Number.POSITIVE_INFINITY;
    this.#trigrams = await Trigrams.read(this.printFiles()).catch(() => undefined);
    this.#freshUntil = start + Math.max(MIN_FRESH_MS, (performance.now() - start) / MAX_READING_SHARE);
  }

  forget(): void {
    clearTimeout(this.#forgetTimer);
    this.#trigrams = undefined;
    this.#freshUntil = 0;
  }
}
