import type { Mode } from "@/lib/session/inputs";

/** What an agent wants to do. Paths are as the agent gave them: absolute or workspace-relative. */
export type Action =
  | { type: "execute"; command: string; cwd?: string }
  | { type: "edit"; paths: string[] }
  | { type: "read"; paths: string[] }
  | { type: "fetch"; url: string }
  /** An MCP tool, or anything else known only by name. */
  | { type: "tool"; name: string; input: unknown };

export type Verdict =
  | { decision: "allow" }
  | { decision: "deny"; reason: string }
  /** `always` describes the narrow rule that `remember` would store, if there is one. */
  | { decision: "ask"; reason: string; always: string | null };

export interface Stack {
  name: string;
  /** The files that show it. */
  evidence: string[];
  /** A sentence or two for the system prompt. */
  conventions: string;
}

export interface Policy {
  judge(workspaceId: string, mode: Mode, action: Action): Promise<Verdict>;
  remember(workspaceId: string, action: Action): Promise<void>;
  stacks(workspaceId: string): Promise<Stack[]>;
}
