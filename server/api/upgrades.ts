import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { getWSConnectionHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import { AppError, messageOf } from "@/lib/errors";
import { idSchema } from "@/lib/session/inputs";
import { MAX_NAME_CHARS } from "@/lib/team";
import { type Actor, authorize, owner, type Rule } from "@/server/auth/authorize";
import type { Gate } from "@/server/auth/gate";
import type { Services } from "@/server/services";
import { httpFailure } from "./http-errors";
import { appRouter } from "./routers";
import type { SocketHandler } from "./socket";
import { documentSocket } from "./sockets/document";
import { terminalSocket } from "./sockets/terminal";
import type { Context } from "./trpc";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** Above this many unsent bytes, fast subscriptions wait. So a stalled viewer holds little more than this. */
const HIGH_WATER_BYTES = 512 * 1024;
const DRAIN_POLL_MS = 25;
/** A socket that answers no ping for this long is closed. */
const HEARTBEAT_MS = 30_000;
/** The protocol's limit for the reason in a close frame. */
const MAX_REASON_BYTES = 123;

const HANDLERS: Record<string, SocketHandler> = {
  "/sockets/terminal": terminalSocket,
  "/sockets/document": documentSocket,
};
/** What it takes to connect. Each call, edit and keystroke is checked again. */
export const SOCKET_RULES: Record<string, Rule> = {
  "/trpc": { right: "watch", scope: "server" },
  "/sockets/terminal": { right: "view", scope: "workspace" },
  "/sockets/document": { right: "view", scope: "workspace" },
};
export const SOCKET_PATHS: string[] = Object.keys(SOCKET_RULES);

export function upgradeListener(
  services: Services,
  gate: Gate,
): (request: IncomingMessage, stream: Duplex, head: Buffer) => void {
  const { log, lifetime, config } = services;
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  lifetime.onClose(() => {
    for (const socket of sockets.clients) socket.terminate();
  });

  async function connect(socket: WebSocket, request: IncomingMessage, url: URL, actor: Actor): Promise<void> {
    const context: Context = { services, actor, drained: () => drained(socket) };
    const handler = HANDLERS[url.pathname];
    if (handler) return handler(socket, url.searchParams, context);
    getWSConnectionHandler({
      wss: sockets,
      router: appRouter,
      createContext: () => context,
      onError({ error, path }) {
        if (error.code === "INTERNAL_SERVER_ERROR" && !(error.cause instanceof AppError))
          log.error({ err: error.cause ?? error, path }, "A call failed");
      },
    })(socket, request);
  }

  return async (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    try {
      gate.checkOrigin(request.headers);
      const url = new URL(`http://localhost${request.url}`);
      const known = await gate.identify(request.headers, url.searchParams);
      if (config.dev && url.pathname.startsWith("/_next/") && (known || gate.hasCookie(request.headers))) return;
      if (!known) throw new AppError("unauthorized", "Sign in first.");
      const actor = services.team ? known : actorFor(url.searchParams);
      const rule = SOCKET_RULES[url.pathname];
      if (!rule) throw new AppError("not_found", "There is no such socket.");
      authorize(actor, rule.right, rule.scope === "server" ? null : (url.searchParams.get("workspaceId") ?? ""));
      sockets.handleUpgrade(request, stream, head, (socket) => {
        socket.on("error", (error) => log.debug({ err: error }, "A socket failed"));
        keepAlive(socket);
        // Not `close`, which goes on taking messages until the other end agrees.
        socket.once(
          "close",
          actor.hold(() => socket.terminate()),
        );
        connect(socket, request, url, actor).catch((error: unknown) => {
          const reason = new Uint8Array(MAX_REASON_BYTES);
          const { written } = new TextEncoder().encodeInto(messageOf(error), reason);
          socket.close(4000, Buffer.from(reason.subarray(0, written)));
        });
      });
    } catch (error) {
      const { status, message } = httpFailure(error, log);
      stream.end(
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n${message}`,
      );
    }
  };
}

/** Without accounts a browser names itself, so that people who share the token can tell each other apart. */
function actorFor(query: URLSearchParams): Actor {
  const id = idSchema.safeParse(query.get("id")).data;
  const name = query.get("name")?.replace(/\s+/g, " ").trim().slice(0, MAX_NAME_CHARS);
  return owner(id && name ? { id, name } : undefined);
}

async function drained(socket: WebSocket): Promise<void> {
  while (socket.readyState === socket.OPEN && socket.bufferedAmount > HIGH_WATER_BYTES) await delay(DRAIN_POLL_MS);
}

function keepAlive(socket: WebSocket): void {
  let answered = true;
  socket.on("pong", () => {
    answered = true;
  });
  const timer = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
  }, HEARTBEAT_MS);
  socket.once("close", () => clearInterval(timer));
}
