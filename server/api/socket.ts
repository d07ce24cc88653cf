import type { WebSocket } from "ws";
import type { Context } from "./trpc";

/**
 * Takes over a socket that has met its rule in `SOCKET_RULES`. It adds its listeners before its first `await`.
 * If it throws, the socket is closed with code 4000 and the error's message.
 */
export type SocketHandler = (socket: WebSocket, query: URLSearchParams, context: Context) => void | Promise<void>;
