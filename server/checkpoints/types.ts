import type { Caution } from "@/lib/review/types";
import type { TurnChanges } from "@/lib/session/types";
import type { Review } from "./review";

export interface TurnRef {
  workspaceId: string;
  sessionId: string;
  turnId: string;
}

export interface TurnActivity {
  /** The files that the turn's tool calls named. */
  namedPaths: string[];
  ranCommands: boolean;
  /** The agent is known to have written nothing but `namedPaths`, so no other file needs a look. */
  wroteOnlyNamed?: boolean;
}

export interface UndoFile {
  path: string;
  action: "restore" | "delete" | "recreate";
  /** Only `clean` files are undone unasked. */
  state: "clean" | "unclear" | "overlap";
  /** Why it is not clean. */
  caution: Caution | null;
}

export interface UndoPreview {
  files: UndoFile[];
  /** Such as a moved HEAD, or files the checkpoint left out. */
  warnings: string[];
}

export interface Checkpoints {
  /** Gets ready for a turn that may come soon, so that `begin` is quick. */
  warm(workspaceId: string): void;
  /** Captures the workspace before a turn. Bounded in time, and never rejects: a failure shows in `end`. */
  begin(turn: TurnRef, signal: AbortSignal): Promise<void>;
  /** Captures it again. Also called at the next start for a turn that was interrupted. Never rejects. */
  end(turn: TurnRef, activity: TurnActivity): Promise<TurnChanges>;
  /** `turns` are a session's last turns, oldest first. A turn with no checkpoint changes nothing. */
  previewUndo(turns: TurnRef[]): Promise<UndoPreview>;
  /** Takes back the clean files, and those in `force` too. */
  undo(turns: TurnRef[], force: string[]): Promise<void>;
  /** Brings one undone turn's changes back, oldest first. Returns the paths left alone because they changed since. */
  redo(turn: TurnRef): Promise<string[]>;
  forgetSession(workspaceId: string, sessionId: string): Promise<void>;
  /**
   * Tells running turns that a person changed these files or folders in a way that has no before and after.
   * Without `paths`, such as for a terminal command, any file may have changed.
   */
  noteOutsideChange(workspaceId: string, paths?: string[]): void;
  /** Fires when a turn has ended, or its changes have been undone, redone or reviewed. */
  onChange(listener: (workspaceId: string) => void): () => void;
  /** Frees the space of what no turn needs. It also runs by itself when the workspace is quiet. */
  tidy(workspaceId: string): Promise<void>;
  readonly review: Review;
}
