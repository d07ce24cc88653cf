import { once } from "node:events";
import { type Agent, createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { createProxyServer } from "httpxy";
import { cookieValues } from "@/server/incoming";
import { agentOver } from "@/server/runner/http";
import { prepareRequest, prepareResponse } from "./headers";
import { Passes } from "./passes";

const ENTRANCE = "/__wheelhouse/enter?ticket=";
const TICKET_MS = 60 * 1000;
const VISIT_MS = 12 * 60 * 60 * 1000;

export interface Visit {
  ideOrigin: string;
  previewOrigin: string;
  /** The page to start on, from its leading `/`. */
  path: string;
  /** Calls `cut` when the visitor's sign-in or role ends. Returns how to let go. */
  hold(cut: () => void): () => void;
}

/** A port of our own in front of one app. The port makes it another origin than the IDE and every other app. */
export class Gateway {
  readonly #server = createServer({ requestTimeout: 0 }, (request, response) => this.#serve(request, response));
  readonly #proxy = createProxyServer();
  readonly #agent: Agent;
  readonly #sockets = new Set<Socket>();
  readonly #tickets = new Passes<Visit>(TICKET_MS);
  readonly #visits = new Passes<Visit>(VISIT_MS);
  readonly #admitted = new WeakMap<IncomingMessage, Visit>();
  /** The visits that have not ended. */
  readonly #live = new Map<Visit, { sockets: Set<Socket>; end(): void }>();
  usedAt = Date.now();

  constructor(
    readonly appPort: number,
    connect: () => Promise<Duplex>,
  ) {
    this.#agent = agentOver(connect);
    this.#server.on("upgrade", (request, socket, head) => this.#upgrade(request, socket as Socket, head));
    this.#server.on("connection", (socket) => {
      this.#sockets.add(socket);
      socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
    });
    this.#proxy.on("proxyRes", ({ headers }, request) => {
      prepareResponse(headers, this.#admitted.get(request)?.ideOrigin ?? "", appPort);
    });
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  async listen(port: number, host: string): Promise<void> {
    await once(this.#server.listen(port, host), "listening");
  }

  /** An address that signs one browser in to this preview, once. */
  invite(visit: Visit): string {
    this.usedAt = Date.now();
    const sockets = new Set<Socket>();
    const end = (): void => {
      if (!this.#live.delete(visit)) return;
      clearTimeout(expiry);
      letGo();
      for (const socket of sockets) socket.destroy();
    };
    const expiry = setTimeout(end, TICKET_MS + VISIT_MS).unref();
    const letGo = visit.hold(end);
    this.#live.set(visit, { sockets, end });
    return `${visit.previewOrigin}${ENTRANCE}${this.#tickets.issue(visit)}`;
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    for (const socket of this.#sockets) socket.destroy();
    for (const { end } of this.#live.values()) end();
    this.#agent.destroy();
    await closed;
  }

  get #cookieName(): string {
    return `wheelhouse_preview_${this.port}`;
  }

  get #route(): { target: string; agent: Agent } {
    return { target: `http://localhost:${this.appPort}`, agent: this.#agent };
  }

  /** Readies a signed-in request for the app. Returns the status with which to refuse any other. */
  #admit(request: IncomingMessage): 401 | 403 | null {
    const { headers } = request;
    const visits = cookieValues(headers.cookie, this.#cookieName).map((secret) => this.#visits.get(secret));
    const visit = visits.find((candidate) => candidate && this.#live.has(candidate));
    const sockets = visit && this.#live.get(visit)?.sockets;
    if (!visit || !sockets) return 401;
    const site = headers["sec-fetch-site"];
    const embeddedElsewhere = site?.endsWith("-site") && headers["sec-fetch-mode"] !== "navigate";
    // An app that sends no referrer posts its own forms with the origin "null".
    const foreign = site !== "same-origin" && (headers.origin ?? visit.previewOrigin) !== visit.previewOrigin;
    if (foreign || embeddedElsewhere) return 403;
    this.usedAt = Date.now();
    const { socket } = request;
    if (!sockets.has(socket)) sockets.add(socket.on("close", () => sockets.delete(socket)));
    this.#admitted.set(request, visit);
    prepareRequest(headers, visit.previewOrigin, this.appPort);
    return null;
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    if (request.url?.startsWith(ENTRANCE)) {
      this.#enter(request.url.slice(ENTRANCE.length), response);
      return;
    }
    const refusal = this.#admit(request);
    if (refusal) notice(response, refusal, "Open this preview from Wheelhouse.");
    else this.#proxy.web(request, response, this.#route).catch(() => this.#unreachable(response));
  }

  #enter(ticket: string, response: ServerResponse): void {
    const visit = this.#tickets.redeem(ticket);
    if (!visit) {
      notice(response, 401, "This link has expired. Open the preview from Wheelhouse again.");
      return;
    }
    const secure = visit.previewOrigin.startsWith("https:") ? "; Secure" : "";
    response.writeHead(303, {
      "Set-Cookie": `${this.#cookieName}=${this.#visits.issue(visit)}; Path=/; HttpOnly; SameSite=Lax${secure}`,
      "Cache-Control": "no-store",
      Location: new URL(visit.previewOrigin + visit.path).href,
    });
    response.end();
  }

  #upgrade(request: IncomingMessage, socket: Socket, head: Buffer): void {
    const refusal = this.#admit(request);
    if (refusal) socket.end(`HTTP/1.1 ${refusal} Refused\r\nConnection: close\r\n\r\n`);
    else this.#proxy.ws(request, socket, this.#route, head).catch(() => socket.destroy());
  }

  #unreachable(response: ServerResponse): void {
    if (response.headersSent) response.destroy();
    else notice(response.setHeader("Refresh", "1"), 502, `Waiting for a server on port ${this.appPort}…`);
  }
}

/** `text` is always our own, never from a request. */
function notice(response: ServerResponse, status: number, text: string): void {
  const style = "display:grid;place-items:center;height:100vh;margin:0;font:14px system-ui;color:#555";
  response.writeHead(status, { "Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store" });
  response.end(`<!doctype html><html lang="en"><title>Preview</title><body style="${style}"><main>${text}</main>`);
}
