import type { Migration } from "kysely";

export type BuiltinHistoryTables = Record<never, never>;

export const builtinHistoryMigration: Migration = {
  async up() {},
};
