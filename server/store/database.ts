import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { migrate, type Tables } from "./migrations";

export type Database = Kysely<Tables>;

export async function openDatabase({ config, lifetime }: Deps<"config" | "lifetime">): Promise<Database> {
  const lock = lockDataDir(config.dataDir);
  lifetime.onClose(() => lock.close());

  const sqlite = new Sqlite(join(config.dataDir, "wheelhouse.db"));
  // A commit survives a killed process. Only a power cut can take the last few, and it cannot corrupt the file.
  sqlite.pragma("journal_mode = WAL");
  sqlite.pragma("synchronous = NORMAL");
  sqlite.pragma("foreign_keys = ON");
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: sqlite }) });
  lifetime.onClose(() => db.destroy());
  // Kysely opens no transaction for this on SQLite, and a kill would leave half a migration.
  sqlite.exec("BEGIN");
  await migrate(db);
  sqlite.exec("COMMIT");
  return db;
}

/** The system drops this lock when the process dies, so it is never stale. */
export function lockDataDir(dataDir: string): Sqlite.Database {
  const lock = new Sqlite(join(dataDir, "server.lock"), { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY")) throw error;
    throw new AppError("conflict", `Another Wheelhouse is using ${dataDir}. Stop it, or pass another --data-dir.`);
  }
}
