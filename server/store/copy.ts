import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { type RawBuilder, sql } from "kysely";
import { messageOf } from "@/lib/errors";
import type { Database } from "./database";
import { isPostgres } from "./engine";

const ROWS_PER_READ = 200;
/** Rows are added to one insert until it holds this much text. */
const CHARS_PER_INSERT = 8_000_000;

type Row = Record<string, unknown>;

/**
 * Copies every row from a SQLite database to an empty PostgreSQL one with the same migrations, or the other way, and
 * reads them back to compare. Each side has a transaction open. The full-text index is left to be built again.
 * Resolves to the number of rows.
 */
export async function copyTables(from: Database, to: Database): Promise<number> {
  const sqlite = isPostgres(from) ? to : from;
  // In the order they were made, which puts a table after those it refers to.
  const tables = await rowsOf<{ name: string }>(
    sqlite,
    sql`select name from sqlite_master where type = 'table'
      and name not glob 'sqlite_*' and name not glob 'kysely_*' and name not glob 'episode_terms*' order by rowid`,
  );
  let count = 0;
  for (const { name } of tables) {
    try {
      count += await copyTable(from, to, name);
    } catch (cause) {
      throw new Error(`the table ${name} could not be copied (${messageOf(cause)})`, { cause });
    }
  }
  await copyEpisodeSequence(from, to);
  return count;
}

async function copyTable(from: Database, to: Database, table: string): Promise<number> {
  const [read, readBack] = [new Tally(), new Tally()];
  for await (const page of pagesOf(from, table)) {
    let chars = 0;
    let batch: Row[] = [];
    for (const row of page) {
      chars += read.add(row);
      batch.push(row);
      if (chars < CHARS_PER_INSERT && row !== page.at(-1)) continue;
      const columns = Object.keys(row);
      const values = batch.map((each) => sql`(${sql.join(columns.map((column) => each[column]))})`);
      const names = columns.map((column) => sql.id(column));
      await sql`insert into ${sql.table(table)} (${sql.join(names)}) values ${sql.join(values)}`.execute(to);
      [chars, batch] = [0, []];
    }
  }
  for await (const page of pagesOf(to, table)) for (const row of page) readBack.add(row);
  if (read.sum !== readBack.sum)
    throw new Error(`${read.count} rows were read, and the ${readBack.count} stored differ`);
  if (isPostgres(to)) await sql`analyze ${sql.table(table)}`.execute(to);
  return read.count;
}

/** A digest of rows that does not depend on their order. */
class Tally {
  count = 0;
  sum = 0n;

  /** Returns the row's size in characters. */
  add(row: Row): number {
    const text = JSON.stringify(row, Object.keys(row).sort());
    this.count++;
    this.sum += BigInt(`0x${createHash("sha256").update(text).digest("hex")}`);
    return text.length;
  }
}

function pagesOf(db: Database, table: string): AsyncGenerator<Row[]> {
  return isPostgres(db) ? pagesByCursor(db, table) : pagesByRowid(db, table);
}

async function* pagesByCursor(db: Database, table: string): AsyncGenerator<Row[]> {
  await sql`declare pages no scroll cursor for select * from ${sql.table(table)}`.execute(db);
  for (;;) {
    const page = await rowsOf<Row>(db, sql`fetch ${sql.lit(ROWS_PER_READ)} from pages`);
    if (page.length === 0) break;
    yield page;
  }
  await sql`close pages`.execute(db);
}

async function* pagesByRowid(db: Database, table: string): AsyncGenerator<Row[]> {
  for (let after: unknown = 0; ; ) {
    const page = await rowsOf<Row>(
      db,
      sql`select rowid as _place, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${ROWS_PER_READ}`,
    );
    if (page.length === 0) return;
    after = page.at(-1)?._place;
    yield page.map(({ _place, ...row }) => row);
    // SQLite answers without a pause, and the other connection needs its heartbeat.
    await setImmediate();
  }
}

/** The one sequence. The id of a deleted episode is never given out again. */
async function copyEpisodeSequence(from: Database, to: Database): Promise<void> {
  const sequence = sql`pg_get_serial_sequence('episodes', 'id')`;
  const [found] = await rowsOf<{ last: number | null }>(
    from,
    isPostgres(from)
      ? sql`select pg_sequence_last_value(${sequence}::regclass) as last`
      : sql`select seq as last from sqlite_sequence where name = 'episodes'`,
  );
  if (!found?.last) return;
  const statements = isPostgres(to)
    ? [sql`select setval(${sequence}, ${found.last})`]
    : [
        sql`delete from sqlite_sequence where name = 'episodes'`,
        sql`insert into sqlite_sequence (name, seq) values ('episodes', ${BigInt(found.last)})`,
      ];
  for (const statement of statements) await statement.execute(to);
}

async function rowsOf<T>(db: Database, query: RawBuilder<unknown>): Promise<T[]> {
  return (await query.execute(db)).rows as T[];
}
