import type { Migration } from "kysely";

export type DocumentsTables = Record<never, never>;

export const documentsMigration: Migration = {
  async up() {},
};
