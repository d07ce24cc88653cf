const TICK_MS = 10;
/** How many writes to the store and to sockets one tick may cause. They take about half of it. */
const WRITES_PER_TICK = 120;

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

  request(paced: Paced): void {
    this.#waiting.add(paced);
    if (!this.#isTicking) this.#tick();
  }

  #tick(): void {
    this.#isTicking = this.#waiting.size > 0;
    if (this.#isTicking) setTimeout(() => this.#tick(), TICK_MS);
    let writes = 0;
    for (const paced of this.#waiting) {
      this.#waiting.delete(paced);
      writes += paced.flush();
      if (writes >= WRITES_PER_TICK) return;
    }
  }
}
