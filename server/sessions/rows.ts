import type { Compilable } from "kysely";
import type { SessionEvent } from "@/lib/session/events";
import type { SessionState, Turn } from "@/lib/session/types";
import type { Database } from "@/server/store/database";
import type { SessionsTables } from "@/server/store/migrations/sessions";
import { openTurn, summarize } from "./summary";

/** Keeps a statement below the database's limit on parameters. */
const ROWS_PER_STATEMENT = 2000;

/** An event with the state it led to. */
export interface Entry {
  event: SessionEvent;
  state: SessionState;
}

/** What one session stores at once. */
export interface Batch {
  /** The state before the entries. */
  from: SessionState;
  /** The session has no row yet. */
  isNew: boolean;
  entries: Entry[];
  receipts: string[];
  blobs: { id: string; text: string }[];
}

/**
 * The statements that store the batches of different sessions: one for each table, however many sessions there are.
 * Running them again changes nothing, so a commit whose outcome is unknown can be repeated.
 */
export function statementsFor(db: Database, batches: Batch[]): Compilable[] {
  const sessions: SessionsTables["sessions"][] = [];
  const folded: string[] = [];
  const dropRedo: Compilable[] = [];
  const turns: SessionsTables["session_turns"][] = [];
  const events: SessionsTables["session_events"][] = [];
  const receipts: SessionsTables["session_receipts"][] = [];
  const blobs: SessionsTables["session_blobs"][] = [];

  for (const batch of batches) {
    const { from, isNew, entries } = batch;
    const session_id = from.head.id;
    const atRest = entries.findLastIndex(({ state }) => !openTurn(state));
    const rest = entries[atRest]?.state;
    if (rest || isNew) sessions.push(sessionRow(rest ?? from));
    if (rest && openTurn(from)) folded.push(session_id);
    const { ended, replacesFrom } = turnChanges(batch);
    if (replacesFrom !== null) {
      dropRedo.push(
        db.deleteFrom("session_turns").where("session_id", "=", session_id).where("position", ">=", replacesFrom),
      );
    }
    for (const turn of ended) turns.push(turnRow(session_id, turn));
    for (const { event, state } of entries.slice(atRest + 1))
      events.push({ session_id, seq: state.seq, event: JSON.stringify(event) });
    for (const id of batch.receipts) receipts.push({ session_id, id });
    for (const blob of batch.blobs) blobs.push({ session_id, ...blob });
  }

  const insert = <Table extends keyof SessionsTables>(table: Table, rows: SessionsTables[Table][]): Compilable[] =>
    inParts(rows).map((part) =>
      db
        .insertInto<keyof SessionsTables>(table)
        .values(part)
        .onConflict((conflict) => conflict.doNothing()),
    );
  return [
    ...inParts(sessions).map((part) =>
      db
        .insertInto("sessions")
        .values(part)
        .onConflict((conflict) =>
          conflict.column("id").doUpdateSet(({ ref }) => ({
            seq: ref("excluded.seq"),
            head: ref("excluded.head"),
            summary: ref("excluded.summary"),
          })),
        ),
    ),
    ...dropRedo,
    ...inParts(folded).map((ids) => db.deleteFrom("session_events").where("session_id", "in", ids)),
    ...insert("session_turns", turns),
    ...insert("session_events", events),
    ...insert("session_receipts", receipts),
    ...insert("session_blobs", blobs),
  ];
}

/** A turn that starts after an undo takes the place of those that waited for redo. */
function turnChanges({ from, entries }: Batch): { ended: Turn[]; replacesFrom: number | null } {
  let ended: Turn[] = [];
  let replacesFrom: number | null = null;
  let before = from;
  for (const { event, state } of entries) {
    const turn = state.turns.at(-1);
    if (turn && event.type === "turn_ended") ended.push(turn);
    if (turn && event.type === "turn_started" && before.head.redoCount > 0) {
      replacesFrom = Math.min(replacesFrom ?? turn.index, turn.index);
      ended = ended.filter(({ index }) => index < turn.index);
    }
    before = state;
  }
  return { ended, replacesFrom };
}

function inParts<T>(rows: T[]): T[][] {
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_STATEMENT) }, (_, part) =>
    rows.slice(part * ROWS_PER_STATEMENT, (part + 1) * ROWS_PER_STATEMENT),
  );
}

export function sessionRow(state: SessionState): SessionsTables["sessions"] {
  const { seq, head } = state;
  const summary = JSON.stringify(summarize(state));
  return { id: head.id, workspace_id: head.workspaceId, seq, head: JSON.stringify(head), summary };
}

export function turnRow(sessionId: string, turn: Turn): SessionsTables["session_turns"] {
  const texts = [
    ...turn.messages.filter(({ visibility }) => visibility === "visible").map(({ text }) => text),
    ...turn.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])),
  ];
  return {
    session_id: sessionId,
    position: turn.index,
    id: turn.id,
    // SQLite's LIKE stops at a NUL.
    search_text: texts.join("\n").replaceAll("\0", " ").toLowerCase(),
    turn: JSON.stringify(turn),
  };
}
