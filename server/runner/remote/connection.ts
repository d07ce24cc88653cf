import { type ClientHttp2Session, connect } from "node:http2";
import type { Duplex } from "node:stream";
import { AppError } from "@/lib/errors";
import { connectTo } from "../loopback";
import { Call } from "./call";
import { CONNECTION_WINDOW_BYTES, errorOf, type Forward, type Reply, SESSION_OPTIONS } from "./protocol";
import { markRelayed } from "./relayed";
import { splice, Tunnel } from "./tunnel";

const PING_EVERY_MS = 10_000;
/** A runner that misses this many in a row is stopped or stuck. */
const MAX_MISSED_PINGS = 6;
/** For each forwarded port. Every connection costs the server a socket. */
const MAX_FORWARDED_CONNECTIONS = 256;

export class RunnerLost extends AppError {
  constructor() {
    super("unavailable", "The workspace's sandbox stopped, and its processes with it. Try again to start a new one.");
  }
}

/** The server's end of the stream to one runner process. */
export class Connection {
  readonly closed: Promise<void>;
  readonly #session: ClientHttp2Session;

  constructor(stream: Duplex) {
    const session = connect("http://runner", { ...SESSION_OPTIONS, createConnection: () => stream });
    this.#session = session;
    session
      .on("error", () => {})
      .on("connect", () => this.isOpen && session.setLocalWindowSize(CONNECTION_WINDOW_BYTES));
    session.on("stream", (pushed) => pushed.on("error", () => {}).destroy()).on("goaway", () => this.close());
    let missed = 0;
    const heartbeat = setInterval(() => {
      if (!this.isOpen || ++missed > MAX_MISSED_PINGS) return this.close();
      session.ping(() => {
        missed = 0;
      });
    }, PING_EVERY_MS).unref();
    this.closed = new Promise<void>((resolve) => session.on("close", resolve)).then(() => clearInterval(heartbeat));
  }

  get isOpen(): boolean {
    return !this.#session.closed && !this.#session.destroyed;
  }

  close(): void {
    this.#session.destroy();
  }

  start(method: string, ...args: unknown[]): Call {
    if (!this.isOpen) throw new RunnerLost();
    const call = new Call(this.#session.request({ ":method": "POST", ":path": "/" }));
    try {
      void call.send({ method, args });
    } catch (error) {
      call.close();
      throw error;
    }
    return call;
  }

  async ask<T>(method: string, ...args: unknown[]): Promise<T> {
    return resultOf(this.start(method, ...args));
  }

  /** Resolves once the runner listens. */
  async forward(address: Forward): Promise<void> {
    const call = this.start("listen", address.port);
    await nextItem(call);
    let open = 0;
    const relay = async (id: unknown): Promise<void> => {
      const tunnel = new Tunnel(this.start("accept", id));
      try {
        if (++open <= MAX_FORWARDED_CONNECTIONS)
          await splice(markRelayed(await connectTo(address.port, address.host)), tunnel);
      } finally {
        open--;
        tunnel.destroy();
      }
    };
    resultOf(call, (id) => void relay(id).catch(() => {})).catch(() => {});
  }
}

/** The next item or the result. Anything but an item closes the call. */
export async function nextReply(call: Call): Promise<{ item: unknown } | { result: unknown }> {
  const reply = await call.next<Reply>();
  if (reply && "item" in reply) return reply;
  call.close();
  if (!reply) throw new RunnerLost();
  if ("error" in reply) throw errorOf(reply.error);
  return reply;
}

export async function nextItem<T>(call: Call): Promise<T> {
  const reply = await nextReply(call);
  if ("item" in reply) return reply.item as T;
  throw new RunnerLost();
}

export async function resultOf<T, Item = unknown>(call: Call, onItem?: (item: Item) => void): Promise<T> {
  try {
    for (;;) {
      const reply = await nextReply(call);
      if ("result" in reply) return reply.result as T;
      onItem?.(reply.item as Item);
    }
  } finally {
    call.close();
  }
}
