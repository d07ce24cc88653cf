import type { Migration } from "kysely";

export interface DocumentsTables {
  /** A document that someone has typed in. `state` is a Yjs update, in base64 like the changes that follow it. */
  drafts: {
    epoch: string;
    workspace_id: string;
    path: string;
    state: string;
    ancestor: string;
    dirty: number;
    /** A `PendingSave` as JSON, or `null`. */
    saving: string;
    stored_at: number;
  };
  draft_changes: { epoch: string; change: string };
  file_encodings: { workspace_id: string; path: string; encoding: string };
}

export const documentsMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("drafts")
      .addColumn("epoch", "text", (c) => c.primaryKey())
      .addColumn("workspace_id", "text", (c) => c.notNull())
      .addColumn("path", "text", (c) => c.notNull())
      .addColumn("dirty", "integer", (c) => c.notNull())
      .addColumn("stored_at", "bigint", (c) => c.notNull())
      .addColumn("saving", "text", (c) => c.notNull())
      .addColumn("state", "text", (c) => c.notNull())
      .addColumn("ancestor", "text", (c) => c.notNull())
      .execute();
    await db.schema
      .createTable("draft_changes")
      .addColumn("epoch", "text", (c) => c.notNull().references("drafts.epoch").onDelete("cascade"))
      .addColumn("change", "text", (c) => c.notNull())
      .execute();
    await db.schema.createIndex("draft_changes_epoch").on("draft_changes").column("epoch").execute();
    await db.schema
      .createTable("file_encodings")
      .addColumn("workspace_id", "text", (c) => c.notNull())
      .addColumn("path", "text", (c) => c.notNull())
      .addColumn("encoding", "text", (c) => c.notNull())
      .execute();
    for (const table of ["drafts", "file_encodings"]) {
      await db.schema.createIndex(`${table}_path`).unique().on(table).columns(["workspace_id", "path"]).execute();
    }
  },
};
