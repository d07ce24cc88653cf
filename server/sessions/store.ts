import { sql } from "kysely";
import { reduce } from "@/lib/session/reducer";
import type { SessionHead, SessionState, SessionSummary, Turn } from "@/lib/session/types";
import type { Database } from "@/server/store/database";
import { GroupCommit } from "./group-commit";
import { type Batch, sessionRow, statementsFor, turnRow } from "./rows";

export const TURNS_PER_PAGE = 20;

/**
 * A session at rest is its head and one row per turn. Events are kept only while a turn is open, and are
 * folded into those rows when it ends. So opening a session costs the same however long it is.
 */
export class SessionStore {
  readonly #group = new GroupCommit<Batch>((batches) => this.#commit(batches));

  constructor(private readonly db: Database) {}

  async load(id: string): Promise<SessionState | null> {
    const row = await this.db.selectFrom("sessions").select(["seq", "head"]).where("id", "=", id).executeTakeFirst();
    if (!row) return null;
    const head: SessionHead = JSON.parse(row.head);
    const turns = await this.turns(id, head.turnCount - TURNS_PER_PAGE, head.turnCount);
    const events = await this.db
      .selectFrom("session_events")
      .select("event")
      .where("session_id", "=", id)
      .orderBy("seq")
      .execute();
    return events.reduce<SessionState>((state, { event }) => reduce(state, JSON.parse(event)), {
      seq: row.seq,
      head,
      turns,
    });
  }

  /** The settled turns from `from` up to, but not including, `to`. */
  async turns(id: string, from: number, to: number): Promise<Turn[]> {
    const rows = await this.db
      .selectFrom("session_turns")
      .select("turn")
      .where("session_id", "=", id)
      .where("position", ">=", from)
      .where("position", "<", to)
      .orderBy("position")
      .execute();
    return rows.map((row) => JSON.parse(row.turn));
  }

  /** The turns before an index, newest first, read a page at a time. */
  async *turnsBackFrom(id: string, before: number): AsyncGenerator<Turn> {
    for (let end = before; end > 0; end -= TURNS_PER_PAGE) {
      yield* (await this.turns(id, end - TURNS_PER_PAGE, end)).reverse();
    }
  }

  async indexOfTurn(id: string, turnId: string): Promise<number | null> {
    const row = await this.db
      .selectFrom("session_turns")
      .select("position")
      .where("session_id", "=", id)
      .where("id", "=", turnId)
      .executeTakeFirst();
    return row?.position ?? null;
  }

  async hasReceipt(id: string, commandId: string): Promise<boolean> {
    const row = await this.db
      .selectFrom("session_receipts")
      .select("id")
      .where("session_id", "=", id)
      .where("id", "=", commandId)
      .executeTakeFirst();
    return row !== undefined;
  }

  async findByReceipt(commandId: string): Promise<string | null> {
    const row = await this.db
      .selectFrom("session_receipts")
      .select("session_id")
      .where("id", "=", commandId)
      .executeTakeFirst();
    return row?.session_id ?? null;
  }

  async blob(id: string, blobId: string): Promise<string | null> {
    const row = await this.db
      .selectFrom("session_blobs")
      .select("text")
      .where("session_id", "=", id)
      .where("id", "=", blobId)
      .executeTakeFirst();
    return row?.text ?? null;
  }

  /**
   * All of the batch is stored, or none of it, in one commit with the batches of other sessions. A batch that has failed
   * goes `alone`, since it may be what the database refuses.
   */
  write(batch: Batch, { alone }: { alone: boolean }): Promise<void> {
    return alone ? this.#commit([batch]) : this.#group.add(batch);
  }

  async #commit(batches: Batch[]): Promise<void> {
    const statements = statementsFor(this.db, batches);
    const run = async (db: Database): Promise<void> => {
      for (const statement of statements) await db.executeQuery(statement);
    };
    // Streamed text takes one statement, which a transaction would make three round trips.
    await (statements.length > 1 ? this.db.transaction().execute(run) : run(this.db));
  }

  /** Stores a new session whose turns, all given in `state`, come from another. */
  createFork(sourceId: string, state: SessionState): Promise<void> {
    const { id } = state.head;
    return this.db.transaction().execute(async (trx) => {
      await trx.insertInto("sessions").values(sessionRow(state)).execute();
      for (const turn of state.turns) await insertTurn(trx, id, turn);
      await trx
        .insertInto("session_blobs")
        .columns(["session_id", "id", "text"])
        .expression(
          trx
            .selectFrom("session_blobs")
            .select([sql.val(id).as("session_id"), "id", "text"])
            .where("session_id", "=", sourceId),
        )
        .execute();
    });
  }

  /** Puts a session at rest into another workspace. Its checkpoints and its agent's memory belong to the old folder. */
  async move({ seq, head }: SessionState, workspaceId: string): Promise<void> {
    const turns = (await this.turns(head.id, 0, head.turnCount)).map((turn) => ({
      ...turn,
      changes: null,
      context: null,
    }));
    const state = { seq: seq + 1, head: { ...head, workspaceId, redoCount: 0 }, turns };
    await this.db.transaction().execute(async (trx) => {
      await trx.updateTable("sessions").set(sessionRow(state)).where("id", "=", head.id).execute();
      await trx.deleteFrom("session_turns").where("session_id", "=", head.id).execute();
      for (const turn of turns) await insertTurn(trx, head.id, turn);
    });
  }

  async delete(id: string): Promise<void> {
    await this.db.deleteFrom("sessions").where("id", "=", id).execute();
  }

  async summaries(): Promise<SessionSummary[]> {
    const rows = await this.db.selectFrom("sessions").select("summary").execute();
    return rows.map((row) => JSON.parse(row.summary));
  }

  async idsWithOpenTurn(): Promise<string[]> {
    const rows = await this.db.selectFrom("session_events").select("session_id").distinct().execute();
    return rows.map((row) => row.session_id);
  }

  /** `text` is in lower case. */
  async idsMentioning(text: string): Promise<Set<string>> {
    const pattern = `%${text.replace(/[!%_]/g, "!$&")}%`;
    const rows = await this.db
      .selectFrom("session_turns")
      .select("session_id")
      .distinct()
      .where(sql<boolean>`search_text like ${pattern} escape '!'`)
      .execute();
    return new Set(rows.map((row) => row.session_id));
  }
}

async function insertTurn(db: Database, sessionId: string, turn: Turn): Promise<void> {
  await db.insertInto("session_turns").values(turnRow(sessionId, turn)).execute();
}
