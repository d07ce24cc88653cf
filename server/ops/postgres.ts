import { join } from "node:path";
import { sql } from "kysely";
import { AppError, messageOf } from "@/lib/errors";
import { indexEpisodes } from "@/server/memory/embedded";
import { copyTables } from "@/server/store/copy";
import { DATABASE, hasSqlite, lockDataDir, readPostgresId, writePostgresId } from "@/server/store/data-folder";
import { Connection } from "@/server/store/postgres/connection";
import { databaseOn } from "@/server/store/postgres/dialect";
import { assertPair, createInstallation, readInstallation, tryLock } from "@/server/store/postgres/installation";
import { openSqlite } from "@/server/store/sqlite";
import { databaseFault } from "./backup-format";

/** Copies a stopped server's SQLite database into an empty PostgreSQL one, in one transaction. The file stays. */
export async function moveToPostgres(dataDir: string, url: string): Promise<{ rows: number; database: string }> {
  if (await readPostgresId(dataDir)) throw new AppError("conflict", `${dataDir} is on PostgreSQL already.`);
  if (!hasSqlite(dataDir))
    throw new AppError("not_found", `${dataDir} holds no Wheelhouse data. Pass its folder as --data-dir.`);
  const lock = lockDataDir(dataDir);
  try {
    const file = join(dataDir, DATABASE);
    const fault = databaseFault(file);
    if (fault) throw new AppError("unavailable", `${file} is damaged (${fault}). Restore a backup.`);
    return await withConnection(url, async (connection) => {
      if (!(await tryLock(connection)) || (await readInstallation(connection))) {
        throw new AppError("conflict", `${connection.name} holds another Wheelhouse's data. Name an empty database.`);
      }
      const { id, rows } = await fill(connection, file).catch((cause: unknown) => {
        throw new AppError("unavailable", `Nothing was moved: ${messageOf(cause)}`, { cause });
      });
      await writePostgresId(dataDir, id);
      return { rows, database: connection.name };
    });
  } finally {
    lock.close();
  }
}

async function fill(connection: Connection, file: string): Promise<{ id: string; rows: number }> {
  const [source, target] = [await openSqlite(file), databaseOn(connection)];
  try {
    await connection.rows("begin");
    const id = await createInstallation(connection, true);
    const rows = await copyTables(source, target);
    await indexEpisodes(target);
    await connection.rows("commit");
    return { id, rows };
  } finally {
    await source.destroy();
  }
}

/** Writes the database as it is at one moment into a new SQLite file. A server may be using it. */
export function snapshotPostgres(dataDir: string, url: string, file: string): Promise<void> {
  return withConnection(url, async (connection) => {
    await connection.rows("begin isolation level repeatable read read only");
    await assertPair(dataDir, connection.name, await readInstallation(connection));
    const [last] = await connection.rows<{ name: string }>("select max(name) as name from kysely_migration");
    const target = await openSqlite(file, last?.name);
    try {
      await sql`begin`.execute(target);
      await copyTables(databaseOn(connection), target);
      await indexEpisodes(target);
      await sql`commit`.execute(target);
    } finally {
      await target.destroy();
    }
  });
}

/** Says what a server would find there, or refuses as it would. */
export function checkPostgres(dataDir: string, url: string): Promise<string> {
  return withConnection(url, async (connection) => {
    const found = await readInstallation(connection);
    await assertPair(dataDir, connection.name, found);
    if (found) return `PostgreSQL at ${connection.name}`;
    const [may] = await connection.rows<{ create: boolean }>(
      "select has_schema_privilege(current_schema(), 'create') as create",
    );
    if (!may?.create) throw new Error(`This user cannot create tables in ${connection.name}. Make it the owner.`);
    return `PostgreSQL at ${connection.name}, to be filled at the first start`;
  });
}

async function withConnection<T>(url: string, use: (connection: Connection) => Promise<T>): Promise<T> {
  const connection = await Connection.open(url);
  try {
    return await use(connection);
  } finally {
    await connection.close();
  }
}
