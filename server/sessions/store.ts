import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { SessionEvent } from "@/lib/session/events";
import { reduce } from "@/lib/session/reducer";
import type { SessionHead, SessionState, SessionSummary, Turn } from "@/lib/session/types";
import type { Database } from "@/server/store/database";
import type { SessionsTables } from "@/server/store/migrations/sessions";
import { openTurn, summarize } from "./summary";

export const TURNS_PER_PAGE = 20;
/** Keeps a statement below the database's limit on parameters. */
const ROWS_PER_INSERT = 2000;

type EventRow = SessionsTables["session_events"];

/** An event with the state it led to. */
export interface Entry {
  event: SessionEvent;
  state: SessionState;
}

export interface Batch {
  /** The state before the entries, if the session has no row yet. */
  create: SessionState | null;
  entries: Entry[];
  receipts: string[];
  blobs: { id: string; text: string }[];
}

/**
 * A session at rest is its head and one row per turn. Events are kept only while a turn is open, and are
 * folded into those rows when it ends. So opening a session costs the same however long it is.
 */
export class SessionStore {
  /** Events of any session that wait for the one insert at the end of this turn of the event loop. */
  #shared: { rows: EventRow[]; stored: Promise<unknown> } | null = null;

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

  /** All of the batch is stored, or none of it. */
  write(id: string, { create, entries, receipts, blobs }: Batch): Promise<void> {
    const atRest = entries.findLastIndex(({ state }) => !openTurn(state));
    const events = entries
      .slice(atRest + 1)
      .map(({ event, state }) => ({ session_id: id, seq: state.seq, event: JSON.stringify(event) }));
    const onlyEvents =
      !create &&
      atRest < 0 &&
      receipts.length + blobs.length === 0 &&
      !entries.some(({ event }) => event.type === "turn_started");
    if (onlyEvents && events.length > 0 && (this.#shared?.rows.length ?? 0) + events.length <= ROWS_PER_INSERT)
      return this.#share(events);
    return this.db.transaction().execute(async (trx) => {
      if (create) await insertSession(trx, create);
      for (const { event, state } of entries) {
        const turn = state.turns.at(-1);
        if (turn && event.type === "turn_started") {
          await trx
            .deleteFrom("session_turns")
            .where("session_id", "=", id)
            .where("position", ">=", turn.index)
            .execute();
        }
        if (turn && event.type === "turn_ended") await insertTurn(trx, id, turn);
      }
      const rest = entries[atRest]?.state;
      if (rest) {
        await trx.updateTable("sessions").set(columnsOf(rest)).where("id", "=", id).execute();
        await trx.deleteFrom("session_events").where("session_id", "=", id).execute();
      }
      while (events.length > 0)
        await trx.insertInto("session_events").values(events.splice(0, ROWS_PER_INSERT)).execute();
      for (const receipt of receipts)
        await trx.insertInto("session_receipts").values({ session_id: id, id: receipt }).execute();
      for (const blob of blobs)
        await trx
          .insertInto("session_blobs")
          .values({ session_id: id, ...blob })
          .execute();
    });
  }

  /** Most writes are a chunk of streamed text, and a commit for each would be the largest cost of many sessions. */
  async #share(events: EventRow[]): Promise<void> {
    const rows: EventRow[] = [];
    this.#shared ??= {
      rows,
      stored: setImmediate().then(() => {
        this.#shared = null;
        return this.db.insertInto("session_events").values(rows).execute();
      }),
    };
    this.#shared.rows.push(...events);
    await this.#shared.stored;
  }

  /** Stores a new session whose turns, all given in `state`, come from another. */
  createFork(sourceId: string, state: SessionState): Promise<void> {
    const { id } = state.head;
    return this.db.transaction().execute(async (trx) => {
      await insertSession(trx, state);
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
      await trx
        .updateTable("sessions")
        .set({ workspace_id: workspaceId, ...columnsOf(state) })
        .where("id", "=", head.id)
        .execute();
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

function columnsOf(state: SessionState): { seq: number; head: string; summary: string } {
  return { seq: state.seq, head: JSON.stringify(state.head), summary: JSON.stringify(summarize(state)) };
}

async function insertSession(db: Database, state: SessionState): Promise<void> {
  const { id, workspaceId } = state.head;
  await db
    .insertInto("sessions")
    .values({ id, workspace_id: workspaceId, ...columnsOf(state) })
    .execute();
}

async function insertTurn(db: Database, sessionId: string, turn: Turn): Promise<void> {
  const texts = [
    ...turn.messages.filter(({ visibility }) => visibility === "visible").map(({ text }) => text),
    ...turn.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])),
  ];
  await db
    .insertInto("session_turns")
    .values({
      session_id: sessionId,
      position: turn.index,
      id: turn.id,
      search_text: texts.join("\n").toLowerCase(),
      turn: JSON.stringify(turn),
    })
    .execute();
}
