import type { Migration } from "kysely";

export type UploadsTables = Record<never, never>;

export const uploadsMigration: Migration = {
  async up() {},
};
