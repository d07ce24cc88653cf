import type { Section } from "@/lib/agent-types/templates";
import type { Mode } from "@/lib/session/inputs";
import type {
  FileLocation,
  ModelChoice,
  PlanEntry,
  Question,
  SlashCommand,
  StopReason,
  ToolKind,
  ToolStatus,
  TurnUsage,
} from "@/lib/session/types";
import type { McpServerConfig, McpTool } from "@/server/mcp/types";
import type { Action } from "@/server/policy/types";
import type { GroupFilter } from "@/server/prompts/types";
import type { ProviderAccess } from "@/server/providers/types";

export type PromptPart =
  /** With `upload`, the text says where that file lies outside the workspace. An agent that cannot go there needs a copy. */
  | { type: "text"; text: string; upload?: { name: string; bytes: Uint8Array } }
  /** The content of a text file or a snippet, or a folder's listing. `path` is null outside the workspace. */
  | { type: "resource"; name: string; path: string | null; text: string }
  /** A workspace file that is binary or too large to attach. */
  | { type: "link"; path: string; mime: string; size: number }
  /** An upload that is not text, or a picture from the workspace. Pictures are already scaled. */
  | { type: "blob"; name: string; mime: string; bytes: Uint8Array };

/** A whole file or a fragment of it. Null means that the file did not, or does not, exist. */
export interface TextChange {
  path: string;
  oldText: string | null;
  newText: string | null;
}

/** Merged into the call with the same id. Sizes need no care: the session clips them. */
export interface ToolUpdate {
  id: string;
  title?: string;
  kind?: ToolKind;
  status?: ToolStatus;
  input?: string;
  output?: string;
  changes?: TextChange[];
  locations?: FileLocation[];
}

export type AgentUpdate =
  /** A new `messageId` starts a new block. */
  | { type: "text" | "thought"; text: string; messageId?: string }
  | { type: "tool"; call: ToolUpdate }
  | { type: "plan"; entries: PlanEntry[] }
  /** Spent since the last `usage` update. */
  | { type: "usage"; usage: TurnUsage }
  | { type: "context_window"; used: number; size: number }
  | { type: "commands"; commands: SlashCommand[] }
  | { type: "models"; models: ModelChoice[] }
  | { type: "progress"; text: string | null }
  | { type: "notice"; level: "info" | "warning"; text: string }
  | { type: "title"; title: string };

export interface PermissionRequest {
  toolCallId: string | null;
  title: string;
  action: Action;
  changes?: TextChange[];
}

export type PermissionResult = { allowed: true } | { allowed: false; cancelled: boolean; reason: string };

/** The session, as its agent sees it. */
export interface AgentHost {
  emit(update: AgentUpdate): void;
  /** Asks the guard, and the people in the session if the guard says so. Resolves as cancelled on Stop. */
  requestPermission(request: PermissionRequest): Promise<PermissionResult>;
  /** One list of answers per question, or null if nobody answered. */
  ask(questions: Question[]): Promise<string[][] | null>;
  /** Resolves once the turn's first checkpoint is taken. Await it before anything may change a file. */
  checkpointed(): Promise<void>;
}

/** How an agent differs from its backend's defaults. Absent means the default. */
export interface AgentSetup {
  systemPrompt?: { mode: "replace" | "append"; text: string };
  /** The only tools that may be offered or run. */
  tools?: string[];
  /** Never offered or run, whatever `tools` says. */
  disallowedTools?: string[];
  /**
   * Wheelhouse's own tools for this session, already filtered. They are offered whatever `tools` says, and run
   * without asking. A hosted agent reaches them through `server`.
   */
  sessionTools?: { tools: McpTool[]; server: McpServerConfig };
  /** Which rules and skills it sees. */
  guidance?: GroupFilter;
  /** A provider that a request brought. It takes the place of the configured ones, whose keys are then not used. */
  provider?: ProviderAccess & { model: string };
  /** For the built-in agent's side jobs: the sections of their templates, and the model that summarizes. */
  sideJobs?: { templates: Record<"compressor" | "title" | "plan_mode", Section[]>; compressorModel: string | null };
  maxTurns?: number;
  modelParams?: {
    thinking_enabled?: boolean;
    thinking_budget?: number;
    reasoning_effort?: string;
    temperature?: number;
    top_p?: number;
    stream_timeout?: number;
  };
  /** Replaces the configured MCP servers. */
  mcpServers?: McpServerConfig[];
  /** For a hosted agent: `command` and `args` replace the profile's, `env` merges over it. */
  process?: { command?: string; args?: string[]; env?: Record<string, string> };
  /** For a hosted agent: merged by key into the `_meta` that opens its session. */
  metadata?: Record<string, string>;
}

export interface StartOptions {
  sessionId: string;
  workspaceId: string;
  /** Whose keys and budget the agent spends. In a team it serves that person's turns only. */
  personId: string;
  /**
   * The memory to start from. `continue` is this session's latest cursor. `rewind` is an earlier one, and what
   * came after it must be forgotten. `fork` is another session's cursor, and that session must stay as it is.
   * After a rewind, a later cursor can be asked for again (redo), also as `rewind`.
   */
  resume: { cursor: string; kind: "continue" | "rewind" | "fork" } | null;
  model: string | null;
  setup: AgentSetup;
  host: AgentHost;
  signal: AbortSignal;
}

export interface PromptOptions {
  parts: PromptPart[];
  mode: Mode;
  model: string | null;
  /** The message is silent: its text must not be written to our store. */
  silent: boolean;
  /** The text to write a title from, or null if the session needs none. */
  titleFrom: string | null;
  /** Stop. An agent that has not settled a few seconds later is closed. */
  signal: AbortSignal;
}

/** One conversation with one agent. Calls to `prompt` never overlap. */
export interface Agent {
  /** False if `resume` could not be honoured exactly. The agent is then blank, and is given the kept history. */
  readonly restored: boolean;
  /** False once its process is gone. */
  readonly alive: boolean;
  /** Names the agent's memory as it stands, or null while nothing has reached it. Read after every turn. */
  readonly cursor: string | null;
  /** Rejects with an `AgentError` if the next turn may not start. */
  admit?(): Promise<void>;
  /** Runs one turn. Rejects with an `AgentError`. */
  prompt(options: PromptOptions): Promise<StopReason>;
  /** Hands a message to the running turn. Resolves false if it cannot be delivered there; it is then queued. */
  steer?(parts: PromptPart[]): Promise<boolean>;
  close(): Promise<void>;
}

export interface BackendStatus {
  state: "ready" | "not_installed" | "not_configured" | "unsupported";
  /** What is missing, in a sentence. */
  detail: string | null;
  /** The models known without starting the agent. */
  models: ModelChoice[];
}

export interface Backend {
  id: string;
  name: string;
  abilities: {
    steering: boolean;
    /** Whether it can forget turns itself. If not, undo starts it afresh from the kept history. */
    rewind: boolean;
    /** Whether it awaits `host.checkpointed()` itself, so that the prompt need not wait for the checkpoint. */
    awaitsCheckpoint: boolean;
  };
  /** A person may have keys, and so models, of their own. */
  status(personId?: string): Promise<BackendStatus>;
  /** Rejects with an `AgentError`. */
  start(options: StartOptions): Promise<Agent>;
}

/** Backends come from sources, since the set of configured commands changes while the server runs. */
export interface BackendSource {
  backends(): Backend[];
}
