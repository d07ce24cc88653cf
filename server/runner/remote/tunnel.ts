import { Duplex, pipeline } from "node:stream";
import type { Call } from "./call";

/** A TCP connection carried by a call: each message is some bytes, and null ends one direction. */
export class Tunnel extends Duplex {
  constructor(private readonly call: Call) {
    super();
  }

  override _read(): void {
    void this.call.next().then((bytes) => {
      if (bytes === null || bytes instanceof Uint8Array) this.push(bytes);
      else this.destroy();
    });
  }

  override _write(bytes: Buffer, _encoding: string, done: () => void): void {
    void this.call.send(bytes).then(done);
  }

  override _final(done: () => void): void {
    void this.call.send(null).then(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.call.close();
    done(error);
  }

  // HTTP clients call these on whatever they are given as a socket.
  setTimeout = (): this => this;
  setNoDelay = (): this => this;
  setKeepAlive = (): this => this;
}

/** Resolves when both are closed. */
export function splice(one: Duplex, other: Duplex): Promise<void> {
  return new Promise((resolve) => pipeline(one, other, one, () => resolve()));
}
