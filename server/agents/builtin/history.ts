import { nanoid } from "nanoid";
import type { Database } from "@/server/store/database";
import { untilStored } from "@/server/store/until-stored";
import { type Entry, withoutSilence } from "./entries";

/**
 * The agent's memory. Each turn is stored as one row that points at the one before, and rows never change. A cursor
 * is a row's id, so rewind, redo and fork are all a load from some row. A turn cut off by a crash leaves no row.
 */
export class History {
  #entries: Entry[] = [];
  #cursor: string | null = null;
  /** How many entries the cursor's chain holds. Zero makes the next row a root. */
  #stored = 0;

  constructor(
    private readonly db: Database,
    private readonly sessionId: string,
  ) {}

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get cursor(): string | null {
    return this.#cursor;
  }

  /** False if the cursor is unknown, as when its session was deleted. */
  async load(cursor: string): Promise<boolean> {
    const rows = await this.db
      .withRecursive("chain", (db) =>
        db
          .selectFrom("builtin_history")
          .select(["id", "parent_id"])
          .where("id", "=", cursor)
          .unionAll(
            db
              .selectFrom("builtin_history as row")
              .innerJoin("chain", "chain.parent_id", "row.id")
              .select(["row.id", "row.parent_id"]),
          ),
      )
      .selectFrom("chain")
      .innerJoin("builtin_history as row", "row.id", "chain.id")
      .select(["row.id", "row.parent_id", "row.session_id", "row.entries"])
      .execute();
    const byId = new Map(rows.map((row) => [row.id, row]));
    const turns: Entry[][] = [];
    for (let row = byId.get(cursor); row; row = byId.get(row.parent_id ?? "")) turns.push(JSON.parse(row.entries));
    if (turns.length === 0) return false;

    this.#entries = turns.reverse().flat();
    this.#cursor = cursor;
    // A fork gets its own copy, so that it outlives the session it came from.
    this.#stored = byId.get(cursor)?.session_id === this.sessionId ? this.#entries.length : 0;
    return true;
  }

  append(entry: Entry): void {
    this.#entries.push(entry);
  }

  /** Replaces the memory from here on. Earlier cursors still lead to what they named. */
  rewrite(entries: readonly Entry[]): void {
    const firstChange = this.#entries.findIndex((entry, at) => entry !== entries[at]);
    if (firstChange >= 0 && firstChange < this.#stored) this.#stored = 0;
    this.#entries = [...entries];
  }

  /** Waits out a full disk, until `giveUp`: the agent would forget a turn that people have seen. */
  async save(giveUp: AbortSignal): Promise<void> {
    const added = this.#entries.slice(this.#stored);
    if (added.length === 0) return;
    const id = nanoid();
    const insert = this.db
      .insertInto("builtin_history")
      .values({
        id,
        session_id: this.sessionId,
        parent_id: this.#stored > 0 ? this.#cursor : null,
        entries: JSON.stringify(added.map(withoutSilence)),
      })
      .onConflict((conflict) => conflict.doNothing());
    await untilStored(() => insert.execute(), giveUp);
    this.#cursor = id;
    this.#stored += added.length;
  }
}
