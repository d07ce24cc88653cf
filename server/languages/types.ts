import type { Definition } from "./definitions";
import type { LanguageServer } from "./language-server";

/** Lines and columns count from 1. */
export interface SourcePosition {
  path: string;
  line: number;
  column: number;
}

export interface Problem extends SourcePosition {
  endLine: number;
  endColumn: number;
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  source: string | null;
  code: string | null;
  /** Code that is never used, which an editor fades. */
  unused?: boolean;
}

export interface ServerStatus extends Definition {
  /** `idle` starts when a file needs it. */
  state: "off" | "needs_consent" | "missing" | "failed" | "idle" | "starting" | "running";
  /** What is wrong, and what to do about it. */
  detail: string | null;
  origin: "shipped" | "changed" | "added";
}

/** Language servers, started on demand and shared by agents and editors. */
export interface Languages {
  /** Brings the server up to date with the file and waits, for a bounded time, for its problems. Empty without a server. */
  check(workspaceId: string, path: string): Promise<Problem[]>;
  /** The problems known now, in the files that are open or were checked. Starts nothing. */
  problems(workspaceId: string, options?: { hints: boolean }): Problem[];
  definition(workspaceId: string, at: SourcePosition): Promise<SourcePosition[]>;
  references(workspaceId: string, at: SourcePosition): Promise<SourcePosition[]>;
  /** The running server for a file, up to date with it. Without one, it fails with the reason. */
  serverFor(workspaceId: string, path: string): Promise<LanguageServer>;
  statuses(workspaceId: string): ServerStatus[];
  /** Looks for the programs of the servers, so that `statuses` can tell which are missing. */
  probe(workspaceId: string): Promise<void>;
  /** Fires when problems or statuses may have changed. */
  onChange(listener: () => void): () => void;
  /** Lets a server that may run the project's own code start in a workspace, with the command it has now. */
  consent(workspaceId: string, id: string, allowed: boolean): Promise<void>;
  restart(workspaceId: string, id: string): Promise<void>;
  save(definition: Definition): Promise<void>;
  /** Removes an added server, or takes a shipped one back to its defaults. */
  reset(id: string): Promise<void>;
}
