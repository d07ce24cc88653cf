import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import { hasSqlite, readPostgresId } from "../data-folder";
import { migrate } from "../migrations";
import type { Connection } from "./connection";
import { databaseOn } from "./dialect";

export const INSTALLATION_TABLE = "wheelhouse_installation";
/** "WHEL". The other half of the lock's key is the schema, so that installations can share a database. */
const LOCK_CLASS = 0x5748_454c;
const LOCK_KEY = `${LOCK_CLASS}, (select oid::int from pg_namespace where nspname = current_schema())`;

/** The one row that PostgreSQL holds beside the migrated tables. */
export interface Installation {
  id: string;
  /** Whether a data folder has been given the id. */
  paired: boolean;
  /** Names one run of one server. */
  leader: string;
  /** How many commits that leader has made. */
  commits: number;
}

/** The leader's lock lasts as long as the connection. */
export async function tryLock(connection: Connection): Promise<boolean> {
  const [row] = await connection.rows<{ taken: boolean }>(`select pg_try_advisory_lock(${LOCK_KEY}) as taken`);
  return row?.taken === true;
}

export async function unlock(connection: Connection): Promise<void> {
  await connection.rows(`select pg_advisory_unlock(${LOCK_KEY})`);
}

/** Null for an empty schema. Another program's is refused: DATABASE_URL is often set for the project at hand. */
export async function readInstallation(connection: Connection): Promise<Installation | null> {
  const tables = await connection.rows<{ name: string }>(
    `select relname::text as name from pg_class
      where relnamespace = (select oid from pg_namespace where nspname = current_schema()) and relkind in ('r', 'p')
        and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = pg_class.oid and deptype = 'e')
      order by 1`,
  );
  if (!tables[0]) return null;
  if (!tables.some(({ name }) => name === INSTALLATION_TABLE)) {
    throw new AppError(
      "bad_request",
      `DATABASE_URL names ${connection.name}, which holds another program's tables, such as "${tables[0].name}". Give Wheelhouse an empty database, or unset it.`,
    );
  }
  return (await connection.rows<Installation>(`select * from ${INSTALLATION_TABLE}`))[0] ?? null;
}

/** Call it with the lock held and a transaction open. Resolves to the new installation's id. */
export async function createInstallation(connection: Connection, paired: boolean): Promise<string> {
  const id = nanoid();
  await connection.rows(
    `create table ${INSTALLATION_TABLE} (id text primary key, paired boolean not null, leader text not null, commits bigint not null)`,
  );
  await connection.rows(`insert into ${INSTALLATION_TABLE} values ($1, $2, '', 0)`, id, paired);
  await migrate(databaseOn(connection), { schema: connection.schema });
  return id;
}

/** Refuses a data folder and a database that do not belong together. Either alone would look empty or stale. */
export async function assertPair(dataDir: string, database: string, found: Installation | null): Promise<void> {
  const refuse = (message: string): never => {
    throw new AppError("bad_request", message);
  };
  const id = await readPostgresId(dataDir);
  if (id && id === found?.id) return;
  if (found && (found.paired || id)) {
    refuse(
      `${database} belongs with another data folder than ${dataDir}. Every server on it needs that same folder, which holds its uploads, checkpoints and the key to its secrets.`,
    );
  }
  if (id) refuse(`${database} is empty, but ${dataDir} belongs with a database in use. Check DATABASE_URL.`);
  if (hasSqlite(dataDir)) {
    refuse(
      `${dataDir} keeps its sessions and settings in SQLite, and ${database} has none. Run wheelhouse move-to-postgres, or unset DATABASE_URL.`,
    );
  }
}
