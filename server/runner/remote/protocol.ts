import { AppError, type ErrorCode, messageOf } from "@/lib/errors";

/** Changes whenever a server and a runner of different builds would misunderstand each other. */
export const PROTOCOL_VERSION = 1;

/** Each stream may have this much in flight. The connection's own window is too large to be what blocks. */
export const SESSION_OPTIONS = { settings: { initialWindowSize: 256 * 1024 }, maxSessionMemory: 4096 };
export const CONNECTION_WINDOW_BYTES = 64 * 2 ** 20;

/**
 * A call starts with this message from the server. The runner sends any number of `item`s, then a `result` or an
 * `error`. The server cancels by finishing its side first.
 */
export interface Request {
  method: string;
  args: unknown[];
}

export type Reply = { item: unknown } | { result: unknown } | { error: { code: ErrorCode | null; message: string } };

/** The arguments of `open`, the first call on a connection. */
export interface Opening {
  version: number;
  root: string;
  stateDir: string;
  /** All of the variables that the workspace's processes get. */
  env: Record<string, string>;
}

/** A port on the runner's 127.0.0.1 that leads to the same port of `host`, as the server reaches it. */
export interface Forward {
  host: string;
  port: number;
}

export type PtyInput =
  { write: string | Uint8Array } | { resize: { cols: number; rows: number } } | { paused: boolean };

export function errorReply(error: unknown): Reply {
  return { error: { code: error instanceof AppError ? error.code : null, message: messageOf(error) } };
}

export function errorOf({ code, message }: Extract<Reply, { error: unknown }>["error"]): Error {
  return code ? new AppError(code, message) : new Error(message);
}
