import type { Mode } from "@/lib/session/inputs";
import type { Rule } from "./rules";
import type { ProfileState, SecurityProfile } from "./security-profile";
import type { StackDetector } from "./stacks";
import type { Validator } from "./validators/types";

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
  /** The programs it brings. */
  commands: string[];
  /** Whether a person has let those programs run unasked in accept-edits mode. */
  approved: boolean;
}

export interface Policy {
  judge(workspaceId: string, mode: Mode, action: Action): Promise<Verdict>;
  /** Stores the rules that the verdict for `mode` offered. */
  remember(workspaceId: string, action: Action, mode?: Mode): Promise<void>;
  stacks(workspaceId: string): Promise<Stack[]>;
  /** Every stack that can be detected. */
  stackNames(): string[];
  approveStack(workspaceId: string, name: string, approved: boolean): Promise<void>;
  rules(workspaceId: string): Rule[];
  addRule(workspaceId: string, rule: Rule): Promise<void>;
  removeRule(workspaceId: string, rule: Rule): Promise<void>;
  profile(): Promise<ProfileState>;
  saveProfile(profile: SecurityProfile): Promise<void>;
  /** Every validator of a program is heard, and the strictest finding counts. */
  registerValidator(validator: Validator): () => void;
  registerStack(detector: StackDetector): () => void;
}
