import type { Answer, MessageInput, Mode, SessionConfig } from "./inputs";

export interface Author {
  id: string;
  name: string;
}

export interface UserMessage extends MessageInput {
  author: Author;
  at: number;
  /** A script's request brings its own. It becomes the session's when the message's turn starts. */
  config?: SessionConfig;
  /** The script's own name for its request. */
  requestId?: string;
  /** The session whose agent wrote it, if no person did. */
  fromSession?: string;
}

/** Text that may be too large for the log. The whole of it is then at `/api/sessions/{id}/blobs/{blob}`. */
export interface Clipped {
  text: string;
  /** Length of the whole text. */
  size: number;
  blob: string | null;
}

export interface FileDiff {
  path: string;
  change: "create" | "modify" | "delete";
  added: number;
  removed: number;
  /** Unified hunks, without file headers. */
  patch: Clipped;
}

export type ToolKind = "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "other";
export type ToolStatus = "pending" | "running" | "completed" | "failed" | "cancelled";

export interface FileLocation {
  path: string;
  line?: number;
}

export interface TextPart {
  type: "text" | "thought";
  id: string;
  text: string;
}

export interface ToolPart {
  type: "tool";
  id: string;
  title: string;
  kind: ToolKind;
  status: ToolStatus;
  input: Clipped | null;
  output: Clipped | null;
  diffs: FileDiff[];
  locations: FileLocation[];
}

export type Resolution = { answer: Answer; by: Author } | "cancelled";

export interface PermissionPart {
  type: "permission";
  id: string;
  toolCallId: string | null;
  title: string;
  /** Why the guard asks. */
  reason: string;
  /** The command, address, paths or arguments to be approved. */
  detail: string;
  diffs: FileDiff[];
  /** What "Always allow" would remember, or null when it is not offered. */
  always: string | null;
  resolution: Resolution | null;
}

export interface Question {
  prompt: string;
  options: string[];
  multiple: boolean;
}

export interface QuestionPart {
  type: "question";
  id: string;
  questions: Question[];
  resolution: Resolution | null;
}

/** A `/btw` message that reached the running agent. */
export interface AsidePart {
  type: "aside";
  id: string;
  message: UserMessage;
}

/** Something Wheelhouse itself has to say, such as a denied command or a summarized history. */
export interface NoticePart {
  type: "notice";
  id: string;
  level: "info" | "warning";
  text: string;
}

export type RequestPart = PermissionPart | QuestionPart;
export type Part = TextPart | ToolPart | RequestPart | AsidePart | NoticePart;

export type FailureKind = "not_installed" | "not_configured" | "auth" | "rate_limit" | "budget" | "crashed" | "other";

export interface Failure {
  kind: FailureKind;
  /** What happened. */
  message: string;
  /** What to do next. */
  advice: string;
}

export type StopReason = "completed" | "stopped" | "max_tokens" | "max_turns" | "refused" | "loop";

/** `interrupted` means that the server went down during the turn. */
export type Outcome = { reason: StopReason | "interrupted" } | { reason: "failed"; failure: Failure };

export interface TurnUsage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the price is unknown. */
  costUsd: number | null;
}

export interface ChangedFile {
  path: string;
  change: "create" | "modify" | "delete";
  added: number;
  removed: number;
}

/** What a turn's checkpoints saw. */
export interface TurnChanges {
  /** The first few; `total` counts them all. */
  files: ChangedFile[];
  total: number;
  /** Says what the checkpoint left out, if anything. */
  gap: string | null;
}

/** Where the agent's own memory stood when a turn ended. */
export interface AgentContext {
  backend: string;
  /** The session whose agent made the cursor. It differs in turns copied by a fork. */
  sessionId: string;
  cursor: string;
  /** Whether the agent has had the rules and the skills index. */
  primed: boolean;
}

export interface Turn {
  id: string;
  /** Position in the session, from 0. */
  index: number;
  /** More than one when a queue was merged. */
  messages: UserMessage[];
  config: SessionConfig;
  startedAt: number;
  endedAt: number | null;
  parts: Part[];
  outcome: Outcome | null;
  usage: TurnUsage | null;
  changes: TurnChanges | null;
  context: AgentContext | null;
  result?: TaskResult;
}

export interface PlanEntry {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

export interface SlashCommand {
  name: string;
  description: string;
  hint?: string;
}

export interface ModelChoice {
  id: string;
  name: string;
}

export type Phase = "idle" | "starting" | "running" | "stopping" | "undoing";

/** What an agent said with `complete_task`. */
export interface TaskResult {
  status: "success" | "failure";
  summary: string;
  artifactPath?: string;
  error?: string;
}

/** Everything about a session but its turns. It stays small. */
export interface SessionHead {
  id: string;
  workspaceId: string;
  title: string;
  /** A title that a person chose is never replaced by a generated one. */
  named: boolean;
  archived: boolean;
  createdAt: number;
  /** When the last message was sent. The session list is ordered by it. */
  activeAt: number;
  config: SessionConfig;
  phase: Phase;
  /** A passing status of the running turn, such as a retry countdown. */
  progress: string | null;
  queue: UserMessage[];
  queuePaused: boolean;
  turnCount: number;
  /** How many undone turns can be brought back. */
  redoCount: number;
  /** The last turn handed to an agent, undone or not. It shows whether the agent remembers more than the history. */
  promptedTurnId: string | null;
  plan: PlanEntry[];
  contextWindow: { used: number; size: number } | null;
  /** Everything spent, undone turns included. */
  costUsd: number | null;
  commands: SlashCommand[];
  models: ModelChoice[];
  /** For a sub-agent: the session that started it. */
  parentId?: string;
  /** For a sub-agent: its parent's mode, which its own may not be looser than. */
  modeLimit?: Mode;
  /** For a sub-agent: the last turn whose outcome its parent has been given. */
  reportedTurnId?: string;
  /** What its sub-agents have spent, deleted ones included. */
  subCostUsd?: number;
  /** How many messages the agents of its tree have sent since a person last wrote. */
  agentMessages?: number;
  /** Set when a schedule or a workflow made it. */
  runId?: string;
  /** Shared by the sessions that were given one prompt. */
  comparisonId?: string;
  /** Set when its workspace was made for it. */
  ownFolder?: "copy" | "empty";
}

export interface SessionState {
  /** The number of the last event folded in. */
  seq: number;
  head: SessionHead;
  /** The newest turns, without gaps. Earlier ones are fetched by page. */
  turns: Turn[];
}

export interface SessionSummary
  extends Pick<
    SessionHead,
    | "id"
    | "workspaceId"
    | "title"
    | "archived"
    | "activeAt"
    | "config"
    | "parentId"
    | "runId"
    | "comparisonId"
    | "ownFolder"
  > {
  status: "idle" | "working" | "waiting" | "failed";
  /** For a sub-agent or a compared session. Others leave it out, so that their spending does not resend the list. */
  task?: {
    createdAt: number;
    costUsd: number | null;
    /** How its last turn ended. Null while one runs. */
    ending: "done" | "failed" | "stopped" | null;
    /** Whether its parent has yet to hear of that. */
    unreported: boolean;
  };
}
