import type { Migration } from "kysely";

export interface CheckpointsTables {
  /** One row per turn. `record` is a `TurnRecord`. */
  checkpoints: { session_id: string; turn_id: string; workspace_id: string; began_at: number; record: string };
  /** The hunks of a file that a person has marked as kept. `hunks` is a list of their ids. */
  review_marks: { session_id: string; path: string; hunks: string };
}

export const checkpointsMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("checkpoints")
      .addColumn("session_id", "text", (c) => c.notNull())
      .addColumn("turn_id", "text", (c) => c.notNull())
      .addColumn("workspace_id", "text", (c) => c.notNull())
      .addColumn("began_at", "double precision", (c) => c.notNull())
      .addColumn("record", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("checkpoints_key", ["session_id", "turn_id"])
      .execute();
    await db.schema
      .createTable("review_marks")
      .addColumn("session_id", "text", (c) => c.notNull())
      .addColumn("path", "text", (c) => c.notNull())
      .addColumn("hunks", "text", (c) => c.notNull())
      .execute();
    await db.schema
      .createIndex("review_marks_key")
      .unique()
      .on("review_marks")
      .columns(["session_id", "path"])
      .execute();
  },
};
