/** The longest wait that a timer takes. A connection that outlives it is cut early, and connects again. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** What one request or socket got in with. */
export interface Pass {
  personId?: string;
  signInId?: string;
  keyId?: string;
  shareId?: string;
  expiresAt: number;
}

/** The open sockets and streams, so that they can be cut when their pass ends. */
export class Connections {
  readonly #open = new Set<{ pass: Pass; cut(): void }>();
  /** Counts the cuts. A pass that was checked while this changed may be out of date already. */
  epoch = 0;

  hold(pass: Pass, cut: () => void): () => void {
    const held = { pass, cut };
    const timer = setTimeout(cut, Math.min(pass.expiresAt - Date.now(), MAX_TIMER_MS)).unref();
    this.#open.add(held);
    return () => {
      clearTimeout(timer);
      this.#open.delete(held);
    };
  }

  /** Call it last: it waits for the end of this tick, so that someone who cuts themselves off still gets their answer. */
  cut(ended: (pass: Pass) => boolean): void {
    this.epoch++;
    for (const held of this.#open) if (ended(held.pass)) setImmediate(held.cut);
  }
}
