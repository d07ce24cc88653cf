import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { AppError, messageOf } from "@/lib/errors";
import { Connection } from "./connection";
import { type Forward, type Opening, PROTOCOL_VERSION } from "./protocol";

const IDLE_MS = 30_000;
/** How long processes get to end by themselves when the runner is closed. */
const CLOSE_MS = 3000;

/** A runner program that has been started, wherever that is. */
export interface Launched {
  stream: Duplex;
  forwards: Forward[];
  /** Ends it and everything that it started, and resolves to its last words. Safe to call again. */
  stop(): Promise<string>;
}

export interface RemoteOptions extends Omit<Opening, "version"> {
  launch(): Promise<Launched>;
  log: Logger;
  idleMs?: number;
}

interface Running {
  connection: Connection;
  launched: Launched;
}

/** Starts a runner when it is needed, again after it dies, and stops it when it has nothing to do. */
export class Supervisor {
  #current: Promise<Running> | undefined;
  /** Two runners never share a workspace. */
  #stopped: Promise<unknown> = Promise.resolve();
  #holds = 0;
  #idle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(private readonly options: RemoteOptions) {}

  /** The runner stays until `release` is called. Callers get their connection in the order they asked. */
  async hold(): Promise<{ connection: Connection; release(): void }> {
    if (this.#closed) throw new AppError("unavailable", "The workspace is closed.");
    this.#holds++;
    clearTimeout(this.#idle);
    let held = true;
    const release = (): void => {
      if (held && --this.#holds === 0) this.#awaitIdle();
      held = false;
    };
    try {
      return { connection: (await this.#running()).connection, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  async use<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const { connection, release } = await this.hold();
    return work(connection).finally(release);
  }

  /** Ends the current runner, if any. The next call starts another. */
  async stop(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    if (current) this.#stopped = current.then(shutDown, () => {});
    await this.#stopped;
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idle);
    return this.stop();
  }

  #running(): Promise<Running> {
    if (this.#current) return this.#current;
    const current = this.#stopped.then(() => this.#start());
    this.#current = current;
    const onLost = (): void => {
      if (this.#current === current) void this.stop();
    };
    current.then(async ({ connection, launched }) => {
      await connection.closed;
      if (this.#current !== current) return;
      onLost();
      this.options.log.warn({ root: this.options.root, output: await launched.stop() }, "A runner stopped");
    }, onLost);
    return current;
  }

  async #start(): Promise<Running> {
    const { launch, root, stateDir, env, log } = this.options;
    const launched = await launch();
    const connection = new Connection(launched.stream);
    try {
      await connection.ask("open", { version: PROTOCOL_VERSION, root, stateDir, env } satisfies Opening);
      await Promise.all(launched.forwards.map((address) => connection.forward(address)));
      return { connection, launched };
    } catch (cause) {
      connection.close();
      const reason = (await launched.stop()) || messageOf(cause);
      log.warn({ root, reason }, "Could not start a runner");
      throw new AppError("unavailable", `The workspace's sandbox could not be started: ${reason}`, { cause });
    }
  }

  #awaitIdle(): void {
    const current = this.#current;
    if (!current) return;
    const idle = setTimeout(async () => {
      const busy = await current.then(({ connection }) => connection.ask("hasProcesses")).catch(() => false);
      if (this.#idle !== idle || this.#holds > 0 || this.#current !== current) return;
      if (busy) this.#awaitIdle();
      else await this.stop();
    }, this.options.idleMs ?? IDLE_MS).unref();
    this.#idle = idle;
  }
}

async function shutDown({ connection, launched }: Running): Promise<void> {
  await Promise.race([connection.ask("close").catch(() => {}), delay(CLOSE_MS, null, { ref: false })]);
  await launched.stop();
  connection.close();
}
