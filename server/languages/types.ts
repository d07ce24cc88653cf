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
}

/** Language servers, started on demand and shared by agents and editors. */
export interface Languages {
  /** Brings the server up to date with the file and waits, for a bounded time, for its problems. Empty without a server. */
  check(workspaceId: string, path: string): Promise<Problem[]>;
  /** The problems known now. Starts nothing. */
  problems(workspaceId: string): Problem[];
  definition(workspaceId: string, at: SourcePosition): Promise<SourcePosition[]>;
  references(workspaceId: string, at: SourcePosition): Promise<SourcePosition[]>;
}
