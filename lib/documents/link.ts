import { createDecoder, readAny } from "lib0/decoding";
import { createEncoder, toUint8Array, writeAny } from "lib0/encoding";
import { createEmitter } from "@/lib/emitter";
import type { ClientMessage, Frame, ServerMessage } from "./protocol";

export interface Channel {
  send(message: ClientMessage): void;
  close(): void;
}

/** An editor's way to the server. Channels end when the connection does. */
export interface Link {
  /** Null while there is no connection. */
  channel(receive: (message: ServerMessage) => void): Channel | null;
  /** Fires when the connection comes or goes. */
  onChange(listener: () => void): () => void;
}

const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 2000;
const PING_MS = 5000;
/** A connection that answers none of this many pings has dropped silently. It doubles until a big file gets through. */
const PATIENCE_PINGS = 3;

/** A link over one WebSocket, which it opens again whenever it drops. */
export class SocketLink implements Link {
  readonly #changes = createEmitter();
  readonly #channels = new Map<number, (message: ServerMessage) => void>();
  readonly #heartbeat = setInterval(() => this.#ping(), PING_MS);
  #socket: WebSocket | null = null;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;
  #unanswered = 0;
  #patience = PATIENCE_PINGS;
  #nextChannel = 1;

  constructor(private readonly createSocket: () => WebSocket) {
    this.#connect();
  }

  get connected(): boolean {
    return this.#socket !== null && this.#socket.readyState === this.#socket.OPEN;
  }

  channel(receive: (message: ServerMessage) => void): Channel | null {
    if (!this.connected) return null;
    const channel = this.#nextChannel++;
    this.#channels.set(channel, receive);
    const send = (message: ClientMessage): void => {
      if (this.#channels.has(channel)) this.#send({ channel, message });
    };
    return {
      send,
      close: () => {
        send({ type: "close" });
        this.#channels.delete(channel);
      },
    };
  }

  onChange(listener: () => void): () => void {
    return this.#changes.on(listener);
  }

  close(): void {
    this.#drop();
    clearTimeout(this.#retry);
    clearInterval(this.#heartbeat);
  }

  #connect(): void {
    const socket = this.createSocket();
    this.#socket = socket;
    this.#unanswered = 0;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#changes.emit();
    socket.onclose = () => this.#drop();
    // A close always follows.
    socket.onerror = () => {};
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.#unanswered = 0;
      const frame = readAny(createDecoder(new Uint8Array(data))) as Frame<ServerMessage>;
      if (frame !== "ping") {
        this.#channels.get(frame.channel)?.(frame.message);
      } else {
        this.#retryMs = FIRST_RETRY_MS;
        this.#patience = PATIENCE_PINGS;
      }
    };
  }

  #drop(): void {
    const socket = this.#socket;
    if (!socket) return;
    Object.assign(socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = null;
    this.#channels.clear();
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    this.#changes.emit();
  }

  #ping(): void {
    if (!this.#socket) return;
    if (this.#unanswered++ < this.#patience) {
      this.#send("ping");
    } else {
      this.#patience *= 2;
      this.#drop();
    }
  }

  #send(frame: Frame<ClientMessage>): void {
    if (!this.connected) return;
    const encoder = createEncoder();
    writeAny(encoder, frame as Parameters<typeof writeAny>[1]);
    this.#socket?.send(toUint8Array(encoder));
  }
}
