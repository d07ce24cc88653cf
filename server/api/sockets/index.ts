import type { IncomingMessage } from "node:http";
import { getWSConnectionHandler } from "@trpc/server/adapters/ws";
import type { WebSocket, WebSocketServer } from "ws";
import { AppError } from "@/lib/errors";
import { appRouter } from "../routers";
import type { SocketHandler } from "../socket";
import type { Context } from "../trpc";
import { documentSocket } from "./document";
import { terminalSocket } from "./terminal";

const HANDLERS: Record<string, SocketHandler> = {
  "/sockets/terminal": terminalSocket,
  "/sockets/document": documentSocket,
};

interface Accepted {
  wss: WebSocketServer;
  socket: WebSocket;
  request: IncomingMessage;
  url: URL;
}

/** Hands a socket to the handler of its path. Any other is the page's own, and carries tRPC. */
export async function serveSocket({ wss, socket, request, url }: Accepted, context: Context): Promise<void> {
  const handler = HANDLERS[url.pathname];
  if (handler) return handler(socket, url.searchParams, context);
  getWSConnectionHandler({
    wss,
    router: appRouter,
    createContext: () => context,
    onError({ error, path }) {
      if (error.code === "INTERNAL_SERVER_ERROR" && !(error.cause instanceof AppError))
        context.services.log.error({ err: error.cause ?? error, path }, "A call failed");
    },
  })(socket, request);
}
