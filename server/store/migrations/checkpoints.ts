import type { Migration } from "kysely";

export type CheckpointsTables = Record<never, never>;

export const checkpointsMigration: Migration = {
  async up() {},
};
