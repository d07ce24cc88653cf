import type { Author } from "./session/types";

/** Where a browser tab is. */
export interface Place {
  workspaceId: string | null;
  sessionId: string | null;
  /** The file in the active editor. */
  file: string | null;
  terminalId: string | null;
  /** Whether a message is being written in the session. */
  typing: boolean;
}

/** Someone else's tab, with as much of its place as the viewer may know. */
export interface Visitor extends Place {
  person: Author;
  workspaceName: string | null;
  sessionTitle: string | null;
  /** Of one person's tabs, the one used last has the highest. */
  recency: number;
}
