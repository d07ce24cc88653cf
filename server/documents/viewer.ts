import type { Cursor, DocumentAction, ServerMessage } from "@/lib/documents/protocol";

/** One editor's end of a live document. */
export interface Viewer {
  name: string;
  canEdit: boolean;
  /** What the editor holds from an earlier connection. */
  known: { epoch: string; vector: Uint8Array } | null;
  /** The text to start from if the file has none any more. */
  seed: string | null;
  send(message: ServerMessage): void;
}

export interface DocumentHandle {
  update(seq: number, update: Uint8Array, ancestor: string | null): void;
  presence(cursor: Cursor | null): void;
  /** Answers with a `done` message. */
  act(id: number, action: DocumentAction): void;
  detach(): void;
}
