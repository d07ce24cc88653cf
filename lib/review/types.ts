import type { TextPair } from "@/lib/git/types";
import type { ChangedFile } from "@/lib/session/types";

/** Why a file is not undone unasked. */
export type Caution =
  | "unnamed"
  | "terminal"
  | "person"
  | "session"
  | "interrupted"
  /** It was changed again where the agent changed it. */
  | "overlap"
  /** A file or folder now stands where it was. */
  | "blocked";

/** Without `turnId`, every turn of the session that is not undone. */
export interface ReviewScope {
  sessionId: string;
  turnId?: string;
}

export interface ReviewedFile extends ChangedFile {
  /** `reverted` once nothing is left of the change, `kept` once all that is left has been kept. */
  state: "open" | "kept" | "reverted";
  caution: Caution | null;
  /** Names the file's present content, so that a request made for an older one is refused. */
  revision: string;
}

export interface ReviewList {
  /** The first few hundred; `total` counts them all. */
  files: ReviewedFile[];
  total: number;
  /** What the checkpoints left out. */
  gaps: string[];
}

/** Lines `[oldStart, oldEnd)` became `[newStart, newEnd)`, counted from 0. */
export interface ReviewHunk {
  id: string;
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
  kept: boolean;
}

/** The file as it is now, beside what it would be without the agent's changes. */
export interface ReviewDiff extends ReviewedFile {
  text: TextPair;
  /** Empty when the change is not one of lines. It can then be kept or reverted only as a whole. */
  hunks: ReviewHunk[];
}
