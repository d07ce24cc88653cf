import type { Migration } from "kysely";

export interface UploadsTables {
  /** The bytes are in the data folder. */
  uploads: {
    id: string;
    workspace_id: string;
    name: string;
    mime: string;
    size: number;
    created_at: number;
  };
  /** The sessions that hold an upload. A claim can be older than its session's row. */
  upload_claims: { upload_id: string; session_id: string };
}

export const uploadsMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("uploads")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("workspace_id", "text", (c) => c.notNull().references("workspaces.id"))
      .addColumn("name", "text", (c) => c.notNull())
      .addColumn("mime", "text", (c) => c.notNull())
      .addColumn("size", "integer", (c) => c.notNull())
      .addColumn("created_at", "double precision", (c) => c.notNull())
      .execute();
    await db.schema
      .createTable("upload_claims")
      .addColumn("upload_id", "text", (c) => c.notNull().references("uploads.id").onDelete("cascade"))
      .addColumn("session_id", "text", (c) => c.notNull())
      .addPrimaryKeyConstraint("upload_claims_key", ["upload_id", "session_id"])
      .execute();
  },
};
