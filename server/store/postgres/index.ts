import { setTimeout as delay } from "node:timers/promises";
import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { lockDataDir, writePostgresId } from "../data-folder";
import type { Store, Succession } from "../database";
import { migrate } from "../migrations";
import { Connection, explain } from "./connection";
import { databaseOn } from "./dialect";
import { assertPair, createInstallation, INSTALLATION_TABLE, readInstallation, tryLock, unlock } from "./installation";
import { Leader } from "./leader";

const STANDBY_POLL_MS = 500;

type Needs = Deps<"config" | "lifetime" | "log">;

/** Resolves once this server leads. */
export async function openPostgres(deps: Needs, url: string, succession: Succession): Promise<Store> {
  const { config, lifetime, log } = deps;
  const name = `wheelhouse ${nanoid()}`;
  const connection = await waitToLead(deps, () => Connection.open(url, name), succession);
  try {
    await beginTerm(connection, name, config.dataDir);
  } catch (error) {
    await connection.close();
    throw refusal(connection, error);
  }
  const leader = new Leader(connection, { url, name, log, deposed: (reason) => succession.deposed?.(reason) });
  lifetime.onClose(() => leader.close());
  return {
    db: databaseOn(leader),
    isReachable: () => leader.isReachable,
    onReachableChange: leader.onReachableChange,
    stopWaiting: () => leader.stopWaiting(),
  };
}

/** A fault at the start ends the start. A standby, once it waits, outlasts the database's absences. */
async function waitToLead(deps: Needs, connect: () => Promise<Connection>, { standBy }: Succession) {
  let connection = await connect();
  let waiting = false;
  let reported = "";
  const report = (message: string): void => {
    if (message !== reported) deps.log.warn(message);
    reported = message;
  };
  for (;;) {
    try {
      if (connection.isLost) connection = await connect();
      const held = await tryToLead(deps, connection);
      if (!held) return connection;
      if (!standBy) throw new AppError("conflict", `Another Wheelhouse is using ${held}.`);
      if (!waiting) await standBy();
      waiting = true;
      report(`Waiting, since another Wheelhouse is using ${held}.`);
    } catch (error) {
      if (!waiting || !connection.isLost) {
        await connection.close();
        throw refusal(connection, error);
      }
      report(refusal(connection, error).message);
    }
    await delay(STANDBY_POLL_MS);
  }
}

/**
 * Leading takes the database's lock and the data folder's. A leader that has only lost its connection still holds the
 * second, and still runs agents that write to the folder, so it is left to come back. Resolves to null with
 * both taken, or to the name of what another server holds.
 */
async function tryToLead({ config: { dataDir }, lifetime }: Needs, connection: Connection): Promise<string | null> {
  const locked = await tryLock(connection);
  const found = await readInstallation(connection);
  // Another server may be in the middle of the very first start.
  if (locked || found?.paired) await assertPair(dataDir, connection.name, found);
  if (!locked) return connection.name;
  try {
    const lock = lockDataDir(dataDir);
    lifetime.onClose(() => lock.close());
    return null;
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    await unlock(connection);
    return dataDir;
  }
}

async function beginTerm(connection: Connection, name: string, dataDir: string): Promise<void> {
  await connection.rows("begin");
  const found = await readInstallation(connection);
  if (found) await migrate(databaseOn(connection), { schema: connection.schema });
  const id = found?.id ?? (await createInstallation(connection, false));
  await connection.rows(`update ${INSTALLATION_TABLE} set leader = $1, commits = 0`, name);
  await connection.rows("commit");
  if (found?.paired) return;
  // In this order, a kill at any point leaves something that the next start completes.
  await writePostgresId(dataDir, id);
  await connection.rows(`update ${INSTALLATION_TABLE} set paired = true`);
}

function refusal({ name }: Connection, error: unknown): AppError {
  if (error instanceof AppError) return error;
  return new AppError("unavailable", `Cannot use PostgreSQL at ${name}: ${explain(error)}.`);
}
