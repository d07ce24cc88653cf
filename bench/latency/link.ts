import { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { deserialize } from "node:v8";
import type { Request } from "@/server/runner/remote/protocol";

const PREFACE_BYTES = 24;
const FRAME_HEADER_BYTES = 9;
const DATA_FRAME = 0;
/** Before each message of a call. */
const LENGTH_BYTES = 4;

type OnData = (call: number, payload: Buffer) => void;

/** Takes an HTTP/2 stream in pieces, and tells of each frame that carries data. */
function frameReader(skip: number, onData: OnData): (bytes: Buffer) => void {
  let rest: Buffer = Buffer.alloc(0);
  let start = skip;
  return (bytes) => {
    rest = Buffer.concat([rest, bytes]);
    while (rest.length >= start + FRAME_HEADER_BYTES) {
      const end = start + FRAME_HEADER_BYTES + rest.readUIntBE(start, 3);
      if (rest.length < end) return;
      const payload = rest.subarray(start + FRAME_HEADER_BYTES, end);
      if (rest[start + 3] === DATA_FRAME && payload.length > 0) onData(rest.readUInt32BE(start + 5), payload);
      [rest, start] = [rest.subarray(end), 0];
    }
  };
}

/**
 * Delays the stream between a server and its runner, and counts round trips on it. What the server sends is one trip
 * deeper than the deepest answer it has had, so calls made together count once. Unrelated traffic can raise the count,
 * and nothing can lower it.
 */
export class SlowLink {
  /** The deepest answer since `reset`. */
  trips = 0;
  /** The calls since `reset`, each with its depth. */
  calls: { depth: number; request: Request }[] = [];
  readonly #depths = new Map<number, number>();
  /** The calls that run a program and have no answer yet. */
  readonly #commands = new Set<number>();
  #newestCall = 0;
  #deepestArrived = 0;
  #crossings = 0;

  constructor(private readonly roundTripMs: number) {}

  /** The server's end, for the runner's. */
  to(runner: Duplex): Duplex {
    const readAsked = frameReader(PREFACE_BYTES, (call, payload) => this.#asked(call, payload));
    const readArrived = frameReader(PREFACE_BYTES, (call) => {
      this.#deepestArrived = Math.max(this.#deepestArrived, this.#depths.get(call) ?? 0);
    });
    const readAnswered = frameReader(0, (call) => {
      // An older call that speaks up is a watch, which answers to whatever the runner has done so far.
      const depth = this.#depths.get(call) ?? this.#deepestArrived;
      this.#commands.delete(call);
      cross(() => {
        this.trips = Math.max(this.trips, depth);
      });
    });
    const cross = (arrive: () => void): void => {
      this.#crossings++;
      setTimeout(arrive, this.roundTripMs / 2);
    };
    const server = new Duplex({
      read() {},
      write(bytes: Buffer, _encoding, done) {
        const copy = Buffer.from(bytes);
        readAsked(copy);
        cross(() => {
          readArrived(copy);
          runner.write(copy);
        });
        done();
      },
    });
    runner.on("error", () => {}).on("close", () => server.destroy());
    runner.on("data", (bytes: Buffer) => {
      readAnswered(bytes);
      cross(() => server.push(bytes));
    });
    return server;
  }

  /** Lets what is going on die down, and starts counting afresh. */
  async reset(): Promise<void> {
    for (let seen = -1; seen !== this.#crossings || this.#commands.size > 0; await delay(2 * this.roundTripMs)) {
      seen = this.#crossings;
    }
    this.trips = 0;
    this.calls = [];
    this.#deepestArrived = 0;
    this.#depths.clear();
  }

  #asked(call: number, payload: Buffer): void {
    const depth = this.trips + 1;
    this.#depths.set(call, depth);
    if (call <= this.#newestCall) return;
    this.#newestCall = call;
    const end = LENGTH_BYTES + payload.readUInt32BE();
    if (end > payload.length) return;
    const request: Request = deserialize(payload.subarray(LENGTH_BYTES, end));
    this.calls.push({ depth, request });
    if (request.method === "exec") this.#commands.add(call);
  }
}
