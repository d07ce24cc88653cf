import { type Kysely, type Migration, Migrator } from "kysely";
import { AppError, messageOf } from "@/lib/errors";
import { type AuditTables, auditMigration } from "./audit";
import { type AutomationTables, automationMigration } from "./automation";
import { type BuiltinHistoryTables, builtinHistoryMigration } from "./builtin-history";
import { type CheckpointsTables, checkpointsMigration } from "./checkpoints";
import { type CoreTables, coreMigration } from "./core";
import { type DocumentsTables, documentsMigration } from "./documents";
import { type SessionsTables, sessionsMigration } from "./sessions";
import { type TeamTables, teamMigration } from "./team";
import { type UploadsTables, uploadsMigration } from "./uploads";
import { type UsageTables, usageMigration } from "./usage";

export type Tables = CoreTables &
  AuditTables &
  SessionsTables &
  AutomationTables &
  BuiltinHistoryTables &
  DocumentsTables &
  CheckpointsTables &
  TeamTables &
  UsageTables &
  UploadsTables;

/** Run in the order of their names. A released migration is never changed. */
const migrations: Record<string, Migration> = {
  "001-core": coreMigration,
  "002-sessions": sessionsMigration,
  "003-builtin-history": builtinHistoryMigration,
  "004-documents": documentsMigration,
  "005-checkpoints": checkpointsMigration,
  "006-uploads": uploadsMigration,
  "007-usage": usageMigration,
  "008-team": teamMigration,
  "009-audit": auditMigration,
  "010-automation": automationMigration,
};

/** Goes to the latest migration, or `to` a named one. `schema` is where PostgreSQL makes tables. */
export async function migrate(db: Kysely<Tables>, { to, schema }: { to?: string; schema?: string }): Promise<void> {
  const provider = { getMigrations: async () => migrations };
  const migrator = new Migrator({ db, provider, migrationTableSchema: schema });
  const { error } = await (to ? migrator.migrateTo(to) : migrator.migrateToLatest());
  if (error) throw new AppError("unavailable", `The database cannot be opened by this version: ${messageOf(error)}`);
}
