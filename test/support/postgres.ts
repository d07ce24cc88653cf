import { type ChildProcess, execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./proxy";
import type { ScratchOptions } from "./workspace";

export const POSTGRES_PASSWORD = "test-database-password";
const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65_534;
const START_MS = 50_000;

/** Debian keeps the server's programs off PATH. `POSTGRES_BIN` names another folder of them. */
function program(name: string): string {
  const newest = existsSync(DEBIAN) && Math.max(...readdirSync(DEBIAN).map(Number));
  return join(process.env.POSTGRES_BIN ?? (newest ? `${DEBIAN}/${newest}/bin` : ""), name);
}

/** Runs one statement on a connection of its own. */
export async function queryPostgres(url: string, sql: string, values: unknown[] = []) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/**
 * A real PostgreSQL (15 or later) in a scratch folder, on a loopback port. It ends at `stop`, or with this process.
 * Without `fsync` it still survives `kill -9`, since the machine does.
 */
export async function startPostgres({ fsync = false } = {}) {
  const base = mkdtempSync(join(tmpdir(), "wheelhouse-postgres-"));
  const [data, log, passwordFile] = [join(base, "data"), join(base, "log"), join(base, "password")];
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(base, NOBODY, NOBODY);
  const options = { ...user, cwd: base, env: { PATH: process.env.PATH } as unknown as NodeJS.ProcessEnv };
  const cleanUp = 'read _; "$0" stop --mode=immediate --pgdata="$1/data"; rm -rf "$1"';
  const janitor = spawn("sh", ["-c", cleanUp, program("pg_ctl"), base], {
    ...options,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  janitor.unref();
  (janitor.stdin as Socket).unref();

  writeFileSync(passwordFile, POSTGRES_PASSWORD);
  // A language's collation, as most databases have, under which text sorts differently from SQLite's.
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
  const access = ["--username=postgres", `--pwfile=${passwordFile}`, "--auth=scram-sha-256"];
  await promisify(execFile)(program("initdb"), [data, "--no-sync", ...locale, ...access], options);

  const port = await freePort();
  const urlOf = (database: string, role = "wheelhouse") =>
    `postgres://${role}:${POSTGRES_PASSWORD}@127.0.0.1:${port}/${database}`;
  const admin = (sql: string, values?: unknown[]) => queryPostgres(urlOf("postgres", "postgres"), sql, values);
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    dynamic_shared_memory_type: "mmap",
    fsync,
  };
  let child: ChildProcess | undefined;
  const isRunning = () => child?.exitCode === null && child.signalCode === null;

  /** After a kill, PostgreSQL refuses to start until the last of its old processes has gone. */
  async function start() {
    for (const deadline = Date.now() + START_MS; Date.now() < deadline; await delay(25)) {
      if (!isRunning()) {
        const args = ["-D", data, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)];
        child = spawn(program("postgres"), args, { ...options, stdio: ["ignore", "ignore", openSync(log, "a")] });
        child.unref();
      }
      if (await admin("select").catch(() => null)) return;
    }
    throw new Error(`PostgreSQL did not start: ${readFileSync(log, "utf8").slice(-2000)}`);
  }

  await start();
  await admin(`create role wheelhouse login password '${POSTGRES_PASSWORD}'`);
  let databases = 0;
  /** An empty database that belongs to an ordinary user. Resolves to its URL. */
  async function createDatabase(clauses = "") {
    const name = `wheelhouse_${++databases}`;
    await admin(`create database ${name} owner wheelhouse ${clauses}`);
    return urlOf(name);
  }
  return {
    url: await createDatabase(),
    port,
    pid: () => child?.pid as number,
    createDatabase,
    /** Runs a statement as the superuser. */
    admin,
    /** Starts it again on the same port and data, and resolves when it takes connections. */
    start,
    /** `kill -9` of all its processes. */
    async kill() {
      if (!child || !isRunning()) return;
      child.ref();
      child.kill("SIGSTOP");
      const children = spawnSync("ps", ["-o", "pid=", "--ppid", String(child.pid)], { encoding: "utf8" }).stdout;
      // A stopped parent reaps none of them, so each of these ids is still theirs.
      for (const pid of children.match(/\d+/g) ?? []) process.kill(Number(pid), "SIGKILL");
      child.kill("SIGKILL");
      await once(child, "exit");
    },
    async stop() {
      if (janitor.stdin.writableEnded) return;
      janitor.ref();
      janitor.stdin.end();
      await once(janitor, "exit");
    },
  };
}

export type TestPostgres = Awaited<ReturnType<typeof startPostgres>>;

let shared: Promise<TestPostgres> | undefined;

/** The one that all tests of this process use. A test that kills it starts it again. */
export function sharedPostgres(): Promise<TestPostgres> {
  shared ??= startPostgres();
  return shared;
}

export interface DatabaseOptions {
  /** Run on a new PostgreSQL database. `TEST_DATABASE=postgres` makes this the default. */
  postgres?: boolean;
}

export async function withDatabase(options: ScratchOptions & DatabaseOptions): Promise<ScratchOptions> {
  const { postgres = process.env.TEST_DATABASE === "postgres", env } = options;
  if (!postgres || env?.DATABASE_URL) return options;
  return { ...options, env: { ...env, DATABASE_URL: await (await sharedPostgres()).createDatabase() } };
}
