import type { Http2Stream } from "node:http2";
import { deserialize, serialize } from "node:v8";
import { AppError } from "@/lib/errors";

/** Above the largest file read and the largest output of a command. */
export const MAX_MESSAGE_BYTES = 260 * 2 ** 20;
const HEADER_BYTES = 4;

/**
 * One end of a call: messages in both directions on one HTTP/2 stream, each a length and a structured clone.
 * A message that is not taken holds back this stream's sender, and no other.
 */
export class Call {
  readonly #ended = new AbortController();
  readonly #messages: unknown[] = [];
  #chunks: Buffer[] = [];
  #buffered = 0;
  #length: number | null = null;
  #discarding = false;
  #wake: (() => void) | undefined;

  constructor(private readonly stream: Http2Stream) {
    stream.on("data", (chunk: Buffer) => this.#receive(chunk));
    for (const event of ["end", "close", "error"]) stream.on(event, () => this.#end());
  }

  /** Fires when the other end will send no more. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Resolves when the message has left, or never can. */
  send(message: unknown): Promise<void> {
    const body = serialize(message);
    if (body.length > MAX_MESSAGE_BYTES) throw new AppError("too_large", "That is too much to send at once.");
    if (!this.stream.writable) return Promise.resolve();
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt32BE(body.length);
    return new Promise((resolve) => this.stream.write(Buffer.concat([header, body]), () => resolve()));
  }

  /** Undefined after the last message. For one reader at a time. */
  async next<T>(): Promise<T | undefined> {
    while (this.#messages.length === 0 && !this.ended.aborted && !this.#discarding) {
      this.stream.resume();
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#messages.shift() as T | undefined;
  }

  /** Says that no more is sent. Resetting the stream would do too, but HTTP/2 servers limit how often a peer may. */
  finish(): void {
    this.stream.end();
  }

  /** Finishes, and drops whatever else arrives. */
  close(): void {
    this.#discarding = true;
    this.#messages.length = 0;
    this.#chunks = [];
    this.finish();
    this.stream.resume();
    this.#wake?.();
  }

  #end(): void {
    this.#ended.abort();
    this.#wake?.();
  }

  #receive(chunk: Buffer): void {
    if (this.#discarding) return;
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    try {
      while (this.#buffered >= (this.#length ?? HEADER_BYTES)) {
        const bytes = this.#take(this.#length ?? HEADER_BYTES);
        if (this.#length !== null) this.#messages.push(deserialize(bytes));
        this.#length = this.#length === null ? bytes.readUInt32BE() : null;
        if ((this.#length ?? 0) > MAX_MESSAGE_BYTES) throw new RangeError("The message is too large");
      }
    } catch {
      this.close();
      this.stream.destroy();
    }
    if (this.#messages.length === 0) return;
    this.stream.pause();
    this.#wake?.();
  }

  #take(count: number): Buffer {
    const [first] = this.#chunks;
    const all = first && this.#chunks.length === 1 ? first : Buffer.concat(this.#chunks);
    this.#buffered -= count;
    this.#chunks = this.#buffered > 0 ? [all.subarray(count)] : [];
    return all.subarray(0, count);
  }
}
