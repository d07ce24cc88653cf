import type { ClientContext, SessionUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Question } from "@/lib/session/types";
import type { AgentSetup } from "@/server/agents/types";
import type { McpServerConfig } from "@/server/mcp/types";
import type { Action } from "@/server/policy/types";
import type { ProviderAccess, WireFormat } from "@/server/providers/types";
import type { Call } from "../tool-calls";

/** Those of Wheelhouse's tools that a hosted agent has a counterpart of. */
export const SHARED_TOOLS = [
  "read_file",
  "write_file",
  "edit_file",
  "bash",
  "glob",
  "list_files",
  "grep",
  "fetch",
  "todos",
  "ask_user",
] as const;

/** The pinned npm package of an agent, from `config/backends.json`. */
export interface Release {
  name: string;
  package: string;
  version: string;
  /** Its size once installed. */
  megabytes: number;
  bin: string;
  args: string[];
  minNode?: number;
}

export interface LaunchContext {
  root: string;
  /** The command that starts the agent, and its arguments. */
  program: string[];
  setup: AgentSetup;
  /** The agent's own names for `setup.tools`, or null when tools are not restricted. */
  tools: string[] | null;
  /** Its own names for `setup.disallowedTools`. */
  denied: string[];
  mcpServers: McpServerConfig[];
  /** Whether the agent may load the repository's own configuration. */
  trusted: boolean;
  /** The setup's provider, or else the configured ones among the profile's `providers`. */
  providers: ProviderAccess[];
  /** The setup's model, or Wheelhouse's default at that provider, if it has one there. */
  defaultModel(providerId: string): string | null;
  /** Puts text in an executable file outside the workspace, and resolves to its path. */
  file(name: string, text: string): Promise<string>;
}

interface Launch {
  /** Added to the command's arguments. */
  args?: string[];
  env?: Record<string, string>;
  /** The `_meta` of every request that opens a session. */
  sessionMeta?: Record<string, unknown>;
}

/** A point in an agent's history that a new session can start from. */
export interface Point {
  session: string;
  id: string;
}

/** Everything in which one agent differs from plain ACP. No other code knows an agent by name. */
export interface Profile {
  id: string;
  /** Absent for a command that a person configured. */
  release?: Release;
  steering: boolean;
  rewind: boolean;
  /** The mode in which it asks before it writes or runs. */
  askingMode: string;
  /** Slash commands under which it stops asking. They go to the model as an ordinary request. */
  unguardedCommands?: RegExp;
  /** It reads, unasked, any file that the last block of a message names with `@`. */
  opensMentions?: boolean;
  /** Models at an outside service that it falls back on by itself. They are used only when a person picks one. */
  fallbackModels?: RegExp;
  /** The providers whose key it can use. */
  providers: string[];
  /** The formats that it can speak to a provider which a setup brings. */
  formats: WireFormat[];
  /** The arguments that start its own sign-in in a terminal. */
  signIn?: { args: string[]; env?: Record<string, string> };
  /** The parts of an `AgentSetup` that `launch` or the protocol applies. Appending to the prompt always works. */
  enforces: ("systemPrompt" | "tools" | "disallowedTools" | "maxTurns")[];
  /** Its names for each of Wheelhouse's tools. */
  toolNames?: Partial<Record<(typeof SHARED_TOOLS)[number], string[]>>;
  /** Absent if it is `mcp__server__tool`. */
  mcpToolName?(server: string, tool: string): string;
  /** Whether `launch` applies `setup.systemPrompt` in these modes, so that the protocol need not. */
  launchesWithPrompt?: ("replace" | "append")[];
  projectConfig?: {
    /** What in a repository can make it run commands, hooks or MCP servers. */
    paths: string[];
    /** Its restricted mode also drops our MCP servers, so it is used only when one of `paths` exists. */
    dropsMcp?: boolean;
    /** The instruction file that it no longer reads in its restricted mode. */
    instructions?: string;
  };
  files: {
    /** Offers `fs/read_text_file`. */
    read?: boolean;
    /** It writes to disk itself, and its `fs/write_text_file` is only an echo. */
    echoesWrites?: boolean;
    /** Its sandbox cannot create the folders of an approved file. */
    needsFolders?: boolean;
  };
  uploads: {
    /** Copies every upload into the workspace, not only those that cannot be sent inline. */
    alwaysCopy?: boolean;
    inlinePdf?: boolean;
    /** It drops `image` blocks from a message that also has a resource. */
    imagesAsResources?: boolean;
  };
  launch?(context: LaunchContext): Launch | Promise<Launch>;
  /** The binary that stands behind the package's launcher, as paths in `node_modules`, best first. */
  nativeBinaries?(): string[];
  /** Whether a permission request has overtaken the update that says what the call is about. */
  asksBeforeTelling?(call: Call): boolean;
  /** Overrides how a permission request is read. */
  action?(call: Call): Action | undefined;
  /** Questions to the user that arrive as a permission request. */
  questions?(call: Call): Question[] | undefined;
  /** What to cut from a chunk of its text, since it is not meant for people. */
  noise?: RegExp;
  /** A chunk of text that is really the reason for the failure that follows. */
  errorText?: RegExp;
  /** Whether an update says that the turn has failed, whatever its result will claim. */
  reportsFailure?(update: SessionUpdate): boolean;
  /** Its own way to rewind, where it has no session cursors. */
  branching?: {
    pointIn(resultMeta: Record<string, unknown>): string | undefined;
    /** Copies an open session up to a point, and resolves to the copy's id. */
    branch(agent: ClientContext, point: Point): Promise<string>;
  };
  /** What to do about an error that gives no reason. */
  vagueErrorAdvice?: string;
}
