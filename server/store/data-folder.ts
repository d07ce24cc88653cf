import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import writeFileAtomic from "write-file-atomic";
import { AppError } from "@/lib/errors";
import { readConfigText } from "./config-files";

export const DATABASE = "wheelhouse.db";
export const LOCK = "server.lock";
/** Ties a data folder to one PostgreSQL database, which holds the same id. Neither is whole without the other. */
export const POSTGRES_ID = "postgres.id";

/** The system drops this lock when the process dies, so it is never stale. */
export function lockDataDir(dataDir: string): Sqlite.Database {
  const lock = new Sqlite(join(dataDir, LOCK), { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY")) throw error;
    throw new AppError("conflict", `Another Wheelhouse is using ${dataDir}. Stop it, or pass another --data-dir.`);
  }
}

export async function readPostgresId(dataDir: string): Promise<string | null> {
  return (await readConfigText(join(dataDir, POSTGRES_ID)))?.trim() ?? null;
}

export function writePostgresId(dataDir: string, id: string): Promise<void> {
  return writeFileAtomic(join(dataDir, POSTGRES_ID), `${id}\n`);
}

export function hasSqlite(dataDir: string): boolean {
  return existsSync(join(dataDir, DATABASE));
}

/** After a move, the SQLite file is still there, and out of date. */
export async function assertNotOnPostgres(dataDir: string): Promise<void> {
  if (await readPostgresId(dataDir)) {
    throw new AppError(
      "bad_request",
      `${dataDir} keeps its sessions and settings in PostgreSQL. Set DATABASE_URL, or pass another --data-dir.`,
    );
  }
}
