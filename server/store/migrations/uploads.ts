import type { Migration } from "kysely";

export interface UploadsTables {
  /** The bytes are in the data folder. `sent` is 1 once an agent has been given the upload. */
  uploads: {
    id: string;
    workspace_id: string;
    name: string;
    mime: string;
    size: number;
    sent: number;
    created_at: number;
  };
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
      .addColumn("sent", "integer", (c) => c.notNull())
      .addColumn("created_at", "double precision", (c) => c.notNull())
      .execute();
  },
};
