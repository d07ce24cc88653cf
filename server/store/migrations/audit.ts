import type { Migration } from "kysely";

export interface AuditTables {
  /** No foreign keys: an entry outlasts the people, sessions and workspaces it names. `search_text` is in lower case. */
  audit_entries: { id: string; kind: string; search_text: string; entry: string };
}

export const auditMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("audit_entries")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("kind", "text", (c) => c.notNull())
      .addColumn("search_text", "text", (c) => c.notNull())
      .addColumn("entry", "text", (c) => c.notNull())
      .execute();
    await db.schema.createIndex("audit_entries_by_kind").on("audit_entries").columns(["kind", "id"]).execute();
  },
};
