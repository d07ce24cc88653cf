/**
 * A terminal's socket. Output travels as binary frames of UTF-8, and everything else as JSON text frames.
 * A viewer acknowledges output once it has drawn it, as a count of all bytes since the socket opened.
 */
export type ViewerMessage =
  | { type: "input"; data: string; encoding?: "latin1" }
  | { type: "ack"; bytes: number }
  /** Also makes the sender the driver. */
  | { type: "resize"; cols: number; rows: number };

export type TerminalMessage =
  /** Start afresh: the next binary frame draws the whole screen and its scrollback. */
  | { type: "screen"; cols: number; rows: number }
  | { type: "size"; cols: number; rows: number }
  /** The driver is the one viewer that sets the size and answers a program's queries. */
  | { type: "role"; driver: boolean }
  | { type: "ping" };

export const SCROLLBACK_LINES = 5000;
export const ACK_STEP_BYTES = 16 * 1024;
export const PING_MS = 10_000;
export const MAX_INPUT_CHARS = 64 * 1024;
export const MAX_COLS = 1000;
export const MAX_ROWS = 500;

export interface TerminalInfo {
  id: string;
  name: string;
  /** Set once its program has ended. */
  exit: { code: number | null; signal: string | null } | null;
}
