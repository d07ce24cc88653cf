import type { Generated, Migration } from "kysely";

export interface CoreTables {
  settings: { key: string; value: string };
  workspaces: {
    id: string;
    name: string;
    root: string;
    parent_id: string | null;
    removed: number;
    volume: string | null;
    added_at: Generated<number>;
  };
}

export const coreMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable("settings")
      .addColumn("key", "text", (c) => c.notNull())
      .addColumn("value", "text", (c) => c.notNull())
      .execute();
    await db.schema.createIndex("settings_key").unique().on("settings").column("key").execute();
    await db.schema
      .createTable("workspaces")
      .addColumn("id", "text", (c) => c.primaryKey())
      .addColumn("name", "text", (c) => c.notNull())
      .addColumn("root", "text", (c) => c.notNull())
      .addColumn("parent_id", "text")
      .addColumn("removed", "integer", (c) => c.notNull())
      .addColumn("volume", "text")
      .addColumn("added_at", "double precision", (c) => c.notNull().defaultTo(0))
      .execute();
    await db.schema.createIndex("workspaces_root").unique().on("workspaces").column("root").execute();
  },
};
