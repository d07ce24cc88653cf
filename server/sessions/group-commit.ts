import { setImmediate } from "node:timers/promises";

/**
 * Gathers what is added during one turn of the event loop, or while the commit before is under way, into one commit.
 * So the busier the server or the slower the database, the more each commit carries.
 */
export class GroupCommit<Item> {
  #open: { items: Item[]; committed: Promise<void> } | null = null;
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly commit: (items: Item[]) => Promise<void>) {}

  /** Settles as the commit that carries the item does. */
  add(item: Item): Promise<void> {
    if (!this.#open) {
      const items: Item[] = [];
      const committed = this.#last
        .then(() => setImmediate())
        .then(() => {
          this.#open = null;
          return this.commit(items);
        });
      this.#open = { items, committed };
      this.#last = committed.catch(() => {});
    }
    this.#open.items.push(item);
    return this.#open.committed;
  }
}
