import { once } from "node:events";
import { nanoid } from "nanoid";
import WebSocket from "ws";

/** As often as a page checks a silent connection. */
const PING_MS = 4000;

/**
 * A page's socket, with the subscriptions that a page holds. It speaks tRPC's wire format itself and parses no more than
 * it must, since thousands of them share the machine with the server.
 */
export class Browser {
  readonly #socket: WebSocket;
  readonly #tabId = nanoid();
  /** By call id. */
  readonly #listeners = new Map<number, (message: Buffer) => void>();
  #calls = 0;
  #watching: number | null = null;
  #heard = false;

  constructor(
    url: string,
    cookie: string,
    readonly workspaceId: string,
    private readonly onFailure: (error: Error) => void,
  ) {
    this.#socket = new WebSocket(`${url.replace(/^http/, "ws")}trpc`, { headers: { cookie } });
    const pings = setInterval(() => {
      if (!this.#heard && this.#socket.readyState === WebSocket.OPEN) this.#socket.send("PING");
      this.#heard = false;
    }, PING_MS);
    this.#socket.on("error", onFailure).on("close", () => {
      clearInterval(pings);
      onFailure(new Error("The server closed a browser's socket."));
    });
    this.#socket.on("message", (message: Buffer) => {
      this.#heard = true;
      const start = message.toString("latin1", 0, 24);
      if (start.includes('"error"')) onFailure(new Error(message.toString()));
      else this.#listeners.get(Number.parseInt(start.slice('{"id":'.length), 10))?.(message);
    });
  }

  /** Resolves once each subscription has its first data. */
  async open(): Promise<void> {
    await once(this.#socket, "open");
    const { workspaceId } = this;
    const subscriptions: [path: string, input?: object][] = [
      ["backends.list"],
      ["presence.watch", { tabId: this.#tabId }],
      ["sessions.list", { workspaceId }],
      ["files.folder", { workspaceId, path: "" }],
      ["files.watchFault", { workspaceId }],
      ["git.status", { workspaceId }],
      ["languages.watch", { workspaceId }],
    ];
    await Promise.all(subscriptions.map(([path, input]) => this.#call("subscription", path, input)));
    await this.#moveTo(null);
  }

  /** Resolves once the message is stored. */
  send(sessionId: string, text: string): Promise<void> {
    const config = { backend: "builtin", model: null, mode: "ask" };
    const message = { id: nanoid(), text };
    return this.#call("mutation", "sessions.send", { workspaceId: this.workspaceId, sessionId, config, message });
  }

  /** Resolves once text streams to it. */
  async watch(sessionId: string, onMessage: (message: Buffer) => void): Promise<void> {
    void this.#call("subscription", "sessions.watch", { sessionId });
    this.#watching = this.#calls;
    const streaming = new Promise<void>((resolve) =>
      this.#listeners.set(this.#calls, (message) => {
        if (!message.includes("text_appended")) return;
        this.#listeners.set(this.#watching ?? 0, onMessage);
        resolve();
      }),
    );
    await Promise.all([streaming, this.#moveTo(sessionId)]);
  }

  stopWatching(): void {
    this.#socket.send(JSON.stringify({ id: this.#watching, method: "subscription.stop" }));
  }

  close(): void {
    this.#socket.terminate();
  }

  #moveTo(sessionId: string | null): Promise<void> {
    const place = { workspaceId: this.workspaceId, sessionId };
    return this.#call("mutation", "presence.move", { tabId: this.#tabId, place });
  }

  /** Resolves with the call's first data. */
  #call(method: "subscription" | "mutation", path: string, input?: object): Promise<void> {
    const id = ++this.#calls;
    this.#socket.send(
      JSON.stringify({ id, method, params: { path, input } }),
      (error) => error && this.onFailure(error),
    );
    return new Promise((resolve) => {
      this.#listeners.set(id, (message) => {
        if (!message.includes('"type":"data"')) return;
        this.#listeners.delete(id);
        resolve();
      });
    });
  }
}
