import { performance } from "node:perf_hooks";

const TICK_MS = 10;
/** The share of its time that the server may be busy before text is held back. The rest is for requests. */
const TARGET_LOAD = 0.8;
/** How many writes to the store and to sockets one tick may cause. */
const MIN_WRITES = 30;
const MAX_WRITES = 200;
/** How far one tick's load moves that number. */
const GAIN = 0.1;

export interface Paced {
  /** Sends the text that has gathered, and returns how many writes that causes. */
  flush(): number;
}

/**
 * Decides when the streamed text of all sessions goes out. On a quiet server that is at once, or within a tick. A busy
 * one serves sessions in turn, so their text comes in fewer and larger pieces and there is time left for requests.
 */
export class Pacer {
  readonly #waiting = new Set<Paced>();
  #isTicking = false;
  #allowance = MAX_WRITES;

  /** `load` gives the share of the time since it was last asked in which the server was busy. */
  constructor(private readonly load: () => number = eventLoopLoad()) {}

  request(paced: Paced): void {
    this.#waiting.add(paced);
    if (!this.#isTicking) this.#tick();
  }

  #tick(): void {
    this.#isTicking = this.#waiting.size > 0;
    if (this.#isTicking) setTimeout(() => this.#tick(), TICK_MS);
    const wanted = this.#allowance * (1 + GAIN * (TARGET_LOAD - this.load()));
    this.#allowance = Math.min(MAX_WRITES, Math.max(MIN_WRITES, wanted));
    let writes = 0;
    for (const paced of this.#waiting) {
      this.#waiting.delete(paced);
      writes += paced.flush();
      if (writes >= this.#allowance) return;
    }
  }
}

function eventLoopLoad(): () => number {
  let last = performance.eventLoopUtilization();
  return () => {
    const before = last;
    last = performance.eventLoopUtilization();
    // It is not a number if no time has passed.
    return performance.eventLoopUtilization(last, before).utilization || 0;
  };
}
