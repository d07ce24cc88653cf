import pg from "pg";
import { AppError, messageOf } from "@/lib/errors";
import { decodeText, encodeText } from "./text";

/** The first version with `idle_session_timeout`. */
const MIN_VERSION = 14;
const CONNECT_MS = 10_000;
const HEARTBEAT_MS = 5000;
/** How long the answer to a heartbeat may take. A statement's may take `STATEMENT_MS` more. */
const ANSWER_MS = 10_000;
const STATEMENT_MS = 50_000;
/** PostgreSQL ends a connection that is silent for this long, and so frees the lock of a server whose machine died. */
const SILENCE_S = 30;

const SETTINGS = `
  set idle_session_timeout = '${SILENCE_S}s'; set idle_in_transaction_session_timeout = '${SILENCE_S}s';
  set tcp_user_timeout = '${SILENCE_S}s';
  set tcp_keepalives_idle = ${SILENCE_S / 2}; set tcp_keepalives_interval = ${SILENCE_S / 6}; set tcp_keepalives_count = 3;
  set statement_timeout = ${STATEMENT_MS}; set client_encoding = 'UTF8'; set extra_float_digits = 1; set jit = off;
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`;

export interface Statement {
  sql: string;
  parameters?: readonly unknown[];
}

export type Answer<Row = unknown> = Pick<pg.QueryResult, "command" | "rowCount"> & { rows: Row[] };

/** One connection to PostgreSQL, which gives numbers and text back as SQLite does. Once lost, it stays lost. */
export class Connection {
  /** The database's address for messages, without the password. */
  readonly name: string;
  /** Where tables are made: the first schema of the search path. */
  schema = "";
  /** Resolves with the cause, also when the connection was closed on purpose. */
  readonly lost: Promise<unknown>;
  #isLost = false;
  #lose: (cause: unknown) => void = () => {};
  #last: Promise<unknown> = Promise.resolve();

  private constructor(private readonly client: pg.Client) {
    this.name = `${client.host}:${client.port}/${client.database}`;
    this.lost = new Promise((resolve) => {
      this.#lose = (cause) => {
        this.#isLost = true;
        client.connection.stream.destroy();
        resolve(cause);
      };
    });
    client.on("error", this.#lose);
  }

  /** Refuses with one line that names the cause. `label` is the name that `pg_stat_activity` shows. */
  static async open(url: string, label = "wheelhouse"): Promise<Connection> {
    const connection = new Connection(createClient(url));
    try {
      await connection.client.connect();
      await connection.#prepare(label);
    } catch (cause) {
      connection.#lose(cause);
      throw new AppError("unavailable", `Cannot use PostgreSQL at ${connection.name}: ${explain(cause)}.`);
    }
    const heartbeat = setInterval(() => connection.#isAlive(), HEARTBEAT_MS);
    void connection.lost.then(() => clearInterval(heartbeat));
    return connection;
  }

  get isLost(): boolean {
    return this.#isLost;
  }

  /** When it rejects, `isLost` tells a statement that failed from one whose outcome is unknown. */
  async query<Row>(statement: Statement): Promise<Answer<Row>> {
    try {
      return await this.#send<Row>(statement, STATEMENT_MS + ANSWER_MS);
    } catch (error) {
      await this.#isAlive();
      throw error;
    }
  }

  async rows<Row>(sql: string, ...parameters: unknown[]): Promise<Row[]> {
    return (await this.query<Row>({ sql, parameters })).rows;
  }

  /** Resolves once PostgreSQL has let go of the connection's locks, or cannot be told to. */
  async close(): Promise<void> {
    const deadline = setTimeout(this.#lose, ANSWER_MS);
    await Promise.race([this.#last.then(() => this.client.end()), this.lost]);
    clearTimeout(deadline);
    this.#lose(new Error("The connection was closed"));
  }

  async #prepare(label: string): Promise<void> {
    const [found] = await this.rows<{ version: number; encoding: string; readonly: string; schema: string | null }>(
      `select current_setting('server_version_num')::int / 10000 as version, current_setting('server_encoding') as encoding,
        current_setting('transaction_read_only') as readonly, current_schema() as schema,
        set_config('application_name', $1, false)`,
      label,
    );
    if (!found || found.version < MIN_VERSION) throw new Error(`it must be version ${MIN_VERSION} or later`);
    if (found.encoding !== "UTF8")
      throw new Error(`its encoding is ${found.encoding}. Create the database with ENCODING 'UTF8'`);
    if (found.readonly === "on") throw new Error("it is read-only, as a replica is");
    if (!found.schema) throw new Error("the user's search_path names no schema that exists");
    this.schema = found.schema;
    await this.query({ sql: SETTINGS });
  }

  /** An empty statement is answered even in a failed transaction. */
  #isAlive(): Promise<unknown> {
    return this.#send({ sql: ";" }, ANSWER_MS).catch(this.#lose);
  }

  #send<Row>({ sql, parameters = [] }: Statement, limitMs: number): Promise<Answer<Row>> {
    const answer = this.#last.then(async () => {
      const deadline = setTimeout(() => this.#lose(new Error(`no answer in ${limitMs / 1000} seconds`)), limitMs);
      try {
        const values = parameters.map((value) => (typeof value === "string" ? encodeText(value) : value));
        return await this.client.query<Row & pg.QueryResultRow>(sql, values);
      } finally {
        clearTimeout(deadline);
      }
    });
    this.#last = answer.catch(() => {});
    return answer;
  }
}

function createClient(url: string): pg.Client {
  const refuse = (problem: string): never => {
    throw new AppError("bad_request", `DATABASE_URL ${problem}.`);
  };
  const form =
    "must look like postgres://user:password@host:5432/database, with any of / ? # @ % in the password percent-encoded";
  // An @ after the host means that part of the password would be taken for the address, and be shown.
  if (!/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/.test(url)) refuse(form);
  try {
    const client = new pg.Client({
      // The library checks the certificate in these modes too, and prints a page of warnings about it.
      connectionString: url.includes("uselibpqcompat=true")
        ? url
        : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, "verify-full"),
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: HEARTBEAT_MS,
    });
    const { INT8, NUMERIC, TEXT } = pg.types.builtins;
    client.setTypeParser(INT8, Number);
    client.setTypeParser(NUMERIC, Number);
    client.setTypeParser(TEXT, decodeText);
    return client;
  } catch (error) {
    const { path, code } = error as NodeJS.ErrnoException;
    return refuse(path ? `names ${path}, which cannot be read (${code})` : form);
  }
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "nothing listens there",
  ENOENT: "nothing listens there",
  ENOTFOUND: "there is no such host",
  EAI_AGAIN: "its name could not be looked up",
};

/** A few words on why a connection failed. */
export function explain(cause: unknown): string {
  const { code = "" } = (cause ?? {}) as NodeJS.ErrnoException;
  const message = messageOf(cause);
  if (message === "timeout expired") return `no answer in ${CONNECT_MS / 1000} seconds`;
  if (message.includes("client password must be")) return "it asks for a password, and DATABASE_URL has none";
  if (/CERT|SIGNATURE/.test(code)) return `${message}. Name its authority's file as sslrootcert in DATABASE_URL`;
  return CAUSES[code] ?? (message.replace(/\s+/g, " ").replace(/\.$/, "") || code);
}
