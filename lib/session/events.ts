import type {
  AgentContext,
  Outcome,
  Part,
  SessionHead,
  SessionState,
  TaskResult,
  Turn,
  TurnChanges,
  TurnUsage,
  UserMessage,
} from "./types";

export type HeadPatch = Partial<Omit<SessionHead, "id" | "createdAt" | "queue" | "turnCount" | "redoCount">>;

/** Events that speak of "the turn" mean the session's last one. */
export type SessionEvent =
  | { type: "head_changed"; patch: HeadPatch }
  | { type: "message_queued"; message: UserMessage }
  | { type: "queued_message_edited"; id: string; text: string }
  | { type: "messages_dequeued"; ids: string[] }
  | { type: "turn_started"; id: string; messages: UserMessage[]; at: number }
  | { type: "text_appended"; partType: "text" | "thought"; partId: string; text: string }
  | { type: "part_set"; part: Part }
  | { type: "usage_added"; usage: TurnUsage }
  | { type: "task_completed"; result: TaskResult }
  | { type: "turn_ended"; outcome: Outcome; context: AgentContext | null; changes: TurnChanges | null; at: number }
  | { type: "turns_undone"; fromIndex: number }
  | { type: "turn_restored"; turn: Turn };

/** What a viewer receives. `events` are numbered without gaps, ending at `seq`. */
export type SessionUpdate =
  | { type: "snapshot"; state: SessionState }
  | { type: "events"; seq: number; events: SessionEvent[] }
  | { type: "deleted" };
