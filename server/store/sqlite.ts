import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { migrate, type Tables } from "./migrations";

/** Opens or makes the file, and migrates it to this version, or only as far as `lastMigration`. */
export async function openSqlite(file: string, lastMigration?: string): Promise<Kysely<Tables>> {
  const sqlite = new Sqlite(file);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: sqlite }) });
  try {
    // A commit survives a killed process. Only a power cut can take the last few, and it cannot corrupt the file.
    sqlite.pragma("journal_mode = WAL");
    sqlite.pragma("synchronous = NORMAL");
    sqlite.pragma("foreign_keys = ON");
    // Kysely opens no transaction for this on SQLite, and a kill would leave half a migration.
    sqlite.exec("BEGIN");
    await migrate(db, { to: lastMigration });
    sqlite.exec("COMMIT");
    return db;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
