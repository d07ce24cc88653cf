import type { Migration } from "kysely";

export interface SessionsTables {
  /** `head` is the head as of event `seq`. Later events are in `session_events`. */
  sessions: { id: string; workspace_id: string; seq: number; head: string; summary: string };
  session_events: { session_id: string; seq: number; event: string };
  /** Settled turns. Those at or past the head's turn count are undone, and wait for redo. */
  session_turns: { session_id: string; position: number; id: string; turn: string; search_text: string };
  /** The ids of the commands a session has carried out. */
  session_receipts: { session_id: string; id: string };
  session_blobs: { session_id: string; id: string; text: string };
}

export const sessionsMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("sessions")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("workspace_id", "text", (c) => c.notNull().references("workspaces.id"))
      .addColumn("seq", "integer", (c) => c.notNull())
      .addColumn("head", "text", (c) => c.notNull())
      .addColumn("summary", "text", (c) => c.notNull())
      .execute();

    const sessionTable = (name: string) =>
      db.schema
        .createTable(name)
        .addColumn("session_id", "text", (c) => c.notNull().references("sessions.id").onDelete("cascade"));
    await sessionTable("session_events")
      .addColumn("seq", "integer", (c) => c.notNull())
      .addColumn("event", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("session_events_key", ["session_id", "seq"])
      .execute();
    await sessionTable("session_turns")
      .addColumn("position", "integer", (c) => c.notNull())
      .addColumn("id", "text", (c) => c.notNull())
      .addColumn("search_text", "text", (c) => c.notNull())
      .addColumn("turn", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("session_turns_key", ["session_id", "position"])
      .execute();
    await sessionTable("session_receipts")
      .addColumn("id", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("session_receipts_key", ["session_id", "id"])
      .execute();
    await db.schema.createIndex("session_receipts_by_id").on("session_receipts").column("id").execute();
    await sessionTable("session_blobs")
      .addColumn("id", "text", (c) => c.notNull())
      .addColumn("text", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("session_blobs_key", ["session_id", "id"])
      .execute();
  },
};
