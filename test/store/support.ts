import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { sql } from "kysely";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { Lifetime } from "@/server/lifetime";
import { openStore } from "@/server/store/database";
import { openSqlite } from "@/server/store/sqlite";
import { sharedPostgres } from "@/test/support/postgres";
import { CLI } from "@/test/support/process";
import { createScratch } from "@/test/support/workspace";

/** What a database, a driver or a query could mangle. */
export const AWKWARD = "a\0b \uFDD0\uFDD1 \uFDD0\0 '\"\\x00 %_ $1 ? 名前 👩‍👩‍👧 e\u0301\uFEFF\r\n ";

export const newDatabase = async (clauses?: string) => (await sharedPostgres()).createDatabase(clauses);

export function newScratch() {
  const scratch = createScratch();
  mkdirSync(scratch.dataDir);
  onTestFinished(scratch.remove);
  return scratch;
}

/** The store alone: on PostgreSQL with a URL, else on SQLite. */
export async function openTestStore(url: string | null, dataDir = newScratch().dataDir) {
  const lifetime = new Lifetime((error) => expect.unreachable(String(error)));
  const close = () => lifetime.close();
  const deposed: string[] = [];
  const deps = { config: { dataDir }, lifetime, log: pino({ level: "silent" }) };
  const store = await openStore(deps as never, url, { deposed: ({ message }) => deposed.push(message) }).catch(
    async (error) => {
      await close();
      throw error;
    },
  );
  onTestFinished(close);
  return { ...store, dataDir, deposed, close };
}

/**
 * A row for each table that the migrations make, parents first. All its texts are `text`, so references hold, and
 * its numbers need 64 bits.
 */
async function rowForEachTable(text: string, n = 1) {
  const db = await openSqlite(":memory:");
  const { rows: columns } = await sql<{ table: string; name: string; type: string }>`
    select t.name as "table", c.name, lower(c.type) as type from sqlite_master t, pragma_table_info(t.name) c
    where t.type = 'table' and t.name not glob 'sqlite_*' and t.name not glob 'kysely_*' and t.name not glob 'episode_terms*'
    order by t.rowid`.execute(db);
  await db.destroy();
  const values = { text, integer: 2 ** 40 + n, bigint: 2 ** 52 + n, "double precision": 0.1 + 0.2 + n };
  const rows: Record<string, Record<string, unknown>> = {};
  for (const { table, name, type } of columns) rows[table] = { ...rows[table], [name]: values[type] };
  return rows;
}

export async function fillEachTable(db, text: string, n = 1) {
  const rows = await rowForEachTable(text, n);
  for (const [table, row] of Object.entries(rows)) await db.insertInto(table).values(row).execute();
  return rows;
}

/** Every row of every table, in an order that does not depend on the database. */
export async function contentsOf(db) {
  const contents = {};
  for (const table of Object.keys(await rowForEachTable(""))) {
    const rows = await db.selectFrom(table).selectAll().execute();
    const keyed = rows.map((row) => ({ row, key: JSON.stringify(row) }));
    contents[table] = keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ row }) => row);
  }
  return contents;
}

/** The built command. It is killed after the test if it still runs. */
export function launch(env, ...args: string[]) {
  const child = spawn(process.execPath, [CLI, ...args], { env, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return {
    child,
    ended,
    output: () => output,
    async prints(pattern: RegExp) {
      await expect.poll(() => output, { timeout: 50_000 }).toMatch(pattern);
      return output.match(pattern)[0];
    },
  };
}
