import type { Migration } from "kysely";

export interface BuiltinHistoryTables {
  /** What one turn added to the built-in agent's memory. A row without a parent holds all that came before it too. */
  builtin_history: { id: string; session_id: string; parent_id: string | null; entries: string };
  /** Tool output that was too long to send whole. The id is a hash of the text. */
  builtin_outputs: { id: string; session_id: string; text: string };
}

export const builtinHistoryMigration: Migration = {
  async up(db) {
    const sessionTable = (name: string) =>
      db.schema
        .createTable(name)
        .addColumn("id", "text", (c) => c.notNull())
        .addColumn("session_id", "text", (c) => c.notNull().references("sessions.id").onDelete("cascade"))
        .addPrimaryKeyConstraint(`${name}_key`, ["id", "session_id"]);
    await sessionTable("builtin_history")
      .addColumn("parent_id", "text")
      .addColumn("entries", "text", (c) => c.notNull())
      .execute();
    await sessionTable("builtin_outputs")
      .addColumn("text", "text", (c) => c.notNull())
      .execute();
    for (const table of ["builtin_history", "builtin_outputs"]) {
      await db.schema.createIndex(`${table}_by_session`).on(table).column("session_id").execute();
    }
  },
};
