import { join } from "node:path";
import type { Kysely } from "kysely";
import type { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { assertNotOnPostgres, DATABASE, lockDataDir } from "./data-folder";
import type { Tables } from "./migrations";
import { openSqlite } from "./sqlite";

/** One connection on either database: statements run one at a time, in the order they were made. */
export type Database = Kysely<Tables>;

export interface Store {
  db: Database;
  /** False while PostgreSQL is away. Statements then wait, and each runs exactly once when it is back. */
  isReachable(): boolean;
  onReachableChange(listener: () => void): () => void;
  /** From now on a statement fails where it would have waited, so that the server can stop. */
  stopWaiting(): void;
}

/** How a server takes turns with others on one PostgreSQL database. */
export interface Succession {
  /** Called once if another server leads, before waiting for it to end. Without it, that is an error. */
  standBy?(): Promise<void>;
  /** What the server holds in memory no longer agrees with the database, and every statement fails from now on. */
  deposed?(reason: AppError): void;
}

export async function openStore(
  deps: Deps<"config" | "lifetime" | "log">,
  databaseUrl: string | null,
  succession: Succession,
): Promise<Store> {
  if (databaseUrl) return (await import("./postgres")).openPostgres(deps, databaseUrl, succession);
  const { config, lifetime } = deps;
  const lock = lockDataDir(config.dataDir);
  lifetime.onClose(() => lock.close());
  await assertNotOnPostgres(config.dataDir);
  const db = await openSqlite(join(config.dataDir, DATABASE));
  lifetime.onClose(() => db.destroy());
  return { db, isReachable: () => true, onReachableChange: () => () => {}, stopWaiting() {} };
}
