import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import { createEmitter } from "@/lib/emitter";
import { AppError, messageOf } from "@/lib/errors";
import { type Answer, Connection, explain, type Statement } from "./connection";
import { INSTALLATION_TABLE, readInstallation, tryLock } from "./installation";

const RECONNECT_MS = 250;
/** A statement that has ended this many connections is taken to be the cause. */
const MAX_ATTEMPTS = 10;

const READ = /^\s*select\b/i;
const INSERT_WITHOUT_RESULT = /^insert\b(?!.*\breturning\b)/is;

interface Transaction {
  /** The connection that has it open. */
  connection: Connection | null;
  done: { statement: Statement; rows: unknown[] }[];
}

export interface Term {
  url: string;
  /** The installation's `leader`, and the label of this server's connections. */
  name: string;
  log: Logger;
  deposed(reason: AppError): void;
}

/**
 * Runs each statement exactly once, on the connection that holds the leader's lock, however often that is lost.
 *
 * Every commit also counts itself in the installation's row. So after a reconnection the row tells whether a commit
 * whose answer was lost took place, whether another server has led, and whether the database has gone back in time.
 * The caller sends one statement at a time.
 */
export class Leader {
  #connection: Connection;
  #reconnecting: Promise<void> | null = null;
  #commits = 0;
  #transaction: Transaction | null = null;
  /** Why no connection will be made again. */
  #ended: AppError | null = null;
  readonly #changes = createEmitter();
  readonly onReachableChange = this.#changes.on;

  constructor(
    connection: Connection,
    private readonly term: Term,
  ) {
    this.#connection = connection;
    void connection.lost.then(() => this.#reconnect());
  }

  get isReachable(): boolean {
    return !this.#connection.isLost;
  }

  async query<Row>(statement: Statement): Promise<Answer<Row>> {
    return (await this.#dispatch(statement)) as Answer<Row>;
  }

  stopWaiting(): void {
    this.#ended ??= new AppError("unavailable", "The server is stopping, and the database cannot be reached.");
  }

  async close(): Promise<void> {
    this.stopWaiting();
    await this.#connection.close();
  }

  async #dispatch(statement: Statement): Promise<Answer> {
    const { sql } = statement;
    if (sql === "begin") return this.#begin();
    if (sql === "commit") return this.#commit();
    if (sql === "rollback") return this.#rollBack();
    if (READ.test(sql)) return this.#run(statement);
    if (this.#transaction) return this.#step(statement);
    // Most writes are of this kind, and take one round trip. Nothing would be missed if its answer were lost.
    if (INSERT_WITHOUT_RESULT.test(sql)) {
      return this.#run({ ...statement, sql: `with counted as (${this.#count()}) ${sql}` }, "commits");
    }
    this.#begin();
    try {
      const answer = await this.#step(statement);
      await this.#commit();
      return answer;
    } catch (error) {
      await this.#rollBack();
      throw error;
    }
  }

  /** Breaks the column's `not null` unless this server leads. That fences it even behind a pooler that mislays locks. */
  #count(): string {
    const expected = `leader = '${this.term.name}' and commits = ${this.#commits}`;
    return `update ${INSTALLATION_TABLE} set commits = case when ${expected} then commits + 1 end`;
  }

  /** The transaction is opened by its first statement, as it is again on a new connection. */
  #begin(): Answer {
    this.#transaction = { connection: null, done: [] };
    return bare("BEGIN");
  }

  async #step(statement: Statement): Promise<Answer> {
    const answer = await this.#run(statement);
    this.#transaction?.done.push({ statement, rows: answer.rows });
    return answer;
  }

  #commit(): Promise<Answer> {
    return this.#run({ sql: "commit" }, "commits").finally(() => {
      this.#transaction = null;
    });
  }

  async #rollBack(): Promise<Answer> {
    const connection = this.#transaction?.connection;
    this.#transaction = null;
    // It fails only when the connection is lost, which rolls back too.
    await connection?.query({ sql: "rollback" }).catch(() => {});
    return bare("ROLLBACK");
  }

  async #run(statement: Statement, effect?: "commits"): Promise<Answer> {
    const before = this.#commits;
    for (let attempt = 1; ; attempt++) {
      if (this.#connection.isLost) await this.#reconnect();
      if (effect && this.#commits > before) return bare("COMMIT");
      const connection = this.#connection;
      if (connection.isLost && this.#ended) throw this.#ended;
      if (attempt > MAX_ATTEMPTS) throw new AppError("unavailable", "PostgreSQL keeps ending the connection.");
      try {
        await this.#resume(connection);
        const answer = await connection.query(statement);
        if (effect && answer.command !== "ROLLBACK") this.#commits = before + 1;
        return answer;
      } catch (error) {
        // The fence. Reconnecting finds out why.
        if ((error as { table?: string }).table === INSTALLATION_TABLE) await connection.close();
        if (!connection.isLost) throw error;
      }
    }
  }

  /** Nobody else writes, so the statements of a transaction have the same effect the second time. */
  async #resume(connection: Connection): Promise<void> {
    const transaction = this.#transaction;
    if (!transaction || transaction.connection === connection) return;
    transaction.connection = connection;
    await connection.query({ sql: `begin; ${this.#count()}` });
    for (const { statement, rows } of transaction.done) {
      if (!isDeepStrictEqual((await connection.query(statement)).rows, rows)) {
        await connection.query({ sql: "rollback" });
        throw new AppError("unavailable", "The connection to the database was lost, and nothing was stored.");
      }
    }
  }

  /** Resolves when there is a connection again, or will be none. */
  #reconnect(): Promise<void> {
    this.#reconnecting ??= this.#keepTrying().finally(() => {
      this.#reconnecting = null;
      if (!this.#ended) void this.#connection.lost.then(() => this.#reconnect());
    });
    return this.#reconnecting;
  }

  async #keepTrying(): Promise<void> {
    if (this.#ended) return;
    const { log } = this.term;
    const { name, lost } = this.#connection;
    log.error(`Lost PostgreSQL at ${name}: ${explain(await lost)}. Work waits until it is back.`);
    this.#changes.emit();
    const reported = new Set<string>();
    while (!this.#ended) {
      try {
        if (await this.#regain()) {
          log.warn(`PostgreSQL at ${name} is back.`);
          return this.#changes.emit();
        }
      } catch (error) {
        if (!reported.has(messageOf(error))) log.warn(messageOf(error));
        reported.add(messageOf(error));
      }
      await delay(RECONNECT_MS);
    }
  }

  async #regain(): Promise<boolean> {
    const { url, name } = this.term;
    const connection = await Connection.open(url, name);
    try {
      // PostgreSQL may not have noticed that the old connection is gone, and still keep the lock for it.
      await connection.rows(
        "select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1 and pid <> pg_backend_pid()",
        name,
      );
      // With the lock taken the old connection has ended, so what it was committing is settled before the row is read.
      const locked = await tryLock(connection);
      const found = await readInstallation(connection);
      if (found && found.leader !== name) this.#depose("Another server has taken over");
      else if (!found || found.commits < this.#commits) this.#depose("Stored work has gone missing from");
      else if (locked && !this.#ended) {
        this.#commits = found.commits;
        this.#connection = connection;
      }
      return this.#connection === connection;
    } finally {
      if (this.#connection !== connection) await connection.close();
    }
  }

  #depose(what: string): void {
    this.#ended = new AppError(
      "unavailable",
      `${what} the database at ${this.#connection.name}. This server stops, since what it remembers is out of date.`,
    );
    this.term.deposed(this.#ended);
  }
}

function bare(command: string): Answer {
  return { command, rowCount: null, rows: [] };
}
