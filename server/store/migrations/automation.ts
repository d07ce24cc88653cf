import { type CreateTableBuilder, type Generated, type Migration, sql } from "kysely";
import { isPostgres } from "../engine";

export interface AutomationTables {
  /** `scope` is a workspace's id, or "" for a shared group. `episode_terms` indexes the content by `id`. */
  episodes: {
    id: Generated<number>;
    scope: string;
    group_id: string;
    type: string;
    content: string;
    source: string;
    created_at: number;
  };
  /** A schedule or a workflow, as JSON. */
  automations: { id: string; workspace_id: string; automation: string; added_at: number };
  automation_runs: { id: string; automation_id: string; status: string; started_at: number; run: string };
  plugin_values: { plugin: string; key: string; value: string };
  /** Turns whose completion a plugin has yet to be told of. */
  plugin_watches: { plugin: string; session_id: string; turn_id: string };
}

export const automationMigration: Migration = {
  async up(db) {
    const table = (name: string, ...texts: string[]): CreateTableBuilder<string, string> =>
      texts.reduce<CreateTableBuilder<string, string>>(
        (built, column) => built.addColumn(column, "text", (c) => c.notNull()),
        db.schema.createTable(name),
      );
    await table("episodes", "scope", "group_id", "type", "content", "source")
      .addColumn("id", "integer", (c) => c.primaryKey().autoIncrement())
      .addColumn("created_at", "double precision", (c) => c.notNull())
      .execute();
    await db.schema.createIndex("episodes_by_type").on("episodes").columns(["scope", "type", "id"]).execute();
    await db.schema.createIndex("episodes_by_scope").on("episodes").columns(["scope", "id"]).execute();
    await db.schema.createIndex("episodes_by_group").on("episodes").columns(["scope", "group_id", "id"]).execute();
    const termIndex = isPostgres(db)
      ? sql`create table episode_terms (rowid bigint primary key, terms tsvector not null);
          create index episode_terms_index on episode_terms using gin (terms) with (fastupdate = off)`
      : sql`create virtual table episode_terms using fts5(terms, content='', contentless_delete=1, tokenize='ascii')`;
    await termIndex.execute(db);
    await table("automations", "workspace_id", "automation")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("added_at", "double precision", (c) => c.notNull())
      .execute();
    await table("automation_runs", "status", "run")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("automation_id", "text", (c) => c.notNull().references("automations.id").onDelete("cascade"))
      .addColumn("started_at", "double precision", (c) => c.notNull())
      .execute();
    await db.schema
      .createIndex("runs_by_automation")
      .on("automation_runs")
      .columns(["automation_id", "started_at"])
      .execute();
    await table("plugin_values", "plugin", "key", "value").execute();
    await db.schema.createIndex("plugin_values_key").unique().on("plugin_values").columns(["plugin", "key"]).execute();
    await table("plugin_watches", "plugin", "turn_id")
      .addColumn("session_id", "text", (c) => c.notNull().references("sessions.id").onDelete("cascade"))
      .execute();
  },
};
