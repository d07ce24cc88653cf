import type { Encoding, LineEndings } from "@/lib/text/encodings";
import type { Choice } from "@/lib/text/merge";

/** Larger files open as a read-only excerpt, and agents' file tools refuse them. */
export const MAX_TEXT_BYTES = 10 * 1024 * 1024;

/** Why a path has no text. */
export type Unreadable = "missing" | "binary" | "too_large";

/** Lines that changed on disk and also in unsaved typing. The document holds the typing. */
export interface Conflict {
  id: string;
  /** The typed lines: where they start, from 0, and how many there are. */
  line: number;
  count: number;
  /** The disk's version of them. */
  theirs: string[];
}

export interface DocumentStatus {
  dirty: boolean;
  /** Set when the file went away, or stopped being text, while it was open. */
  unreadable: Unreadable | null;
  /** The bytes are not valid in `encoding`, so the file cannot be saved. */
  lossy: boolean;
  encoding: Encoding;
  bom: boolean;
  endings: LineEndings;
  conflicts: Conflict[];
}

/** Two encoded Yjs relative positions. */
export interface Cursor {
  anchor: Uint8Array;
  head: Uint8Array;
}

/** Another editor on the same document. */
export interface Peer {
  id: number;
  name: string;
  cursor: Cursor | null;
}

export type DocumentAction =
  | { kind: "save" }
  /** Drops the unsaved text. */
  | { kind: "revert" }
  | { kind: "resolve"; ids: string[]; choice: Choice };

/**
 * What an editor says about one document. An epoch names one Yjs history. Updates are exchanged only within it, and
 * an editor that comes back to another epoch merges by text.
 */
export type ClientMessage =
  /** `seed` is the text under typing that the server lacks. It lets the document open even if the file is gone. */
  | { type: "open"; path: string; known: { epoch: string; vector: Uint8Array } | null; seed: string | null }
  /** `ancestor` comes with offline typing that overlaps the disk's text, and makes a conflict of it. */
  | { type: "update"; seq: number; update: Uint8Array; ancestor: string | null }
  | { type: "presence"; cursor: Cursor | null }
  | { type: "action"; id: number; action: DocumentAction }
  | { type: "close" };

/** `you` marks a change that the server made at this editor's request, which belongs on its undo stack. */
export type UpdateSource = "peer" | "disk" | "you";

export type ServerMessage =
  | { type: "opened"; epoch: string; update: Uint8Array; vector: Uint8Array; status: DocumentStatus; canEdit: boolean }
  | { type: "refused"; reason: Unreadable | "error"; message: string }
  | { type: "update"; update: Uint8Array; source: UpdateSource }
  /** Every update up to `seq` would now survive a crash. */
  | { type: "stored"; seq: number }
  | { type: "status"; status: DocumentStatus }
  | { type: "peer"; peer: Peer }
  | { type: "left"; id: number }
  | { type: "done"; id: number; error: string | null }
  /** The document is closed, and can be opened again at `path`. */
  | { type: "moved"; path: string };

/** One socket carries all of a page's documents, each on a channel that the page numbers. Frames are lib0 `any`. */
export type Frame<Message> = { channel: number; message: Message } | "ping";
