import type { JSONSchema7 } from "@ai-sdk/provider";
import type { ToolKind } from "@/lib/session/types";
import type { Action } from "@/server/policy/types";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { AgentHost, AgentSetup, TextChange, ToolUpdate } from "../../types";
import type { UserPart } from "../entries";
import type { Jobs } from "../jobs";
import type { Outputs } from "../outputs";

export interface ToolContext extends Deps<"documents" | "languages" | "policy" | "prompts"> {
  sessionId: string;
  workspaceId: string;
  guidance: AgentSetup["guidance"];
  runner: Runner;
  jobs: Jobs;
  outputs: Outputs;
  host: Pick<AgentHost, "emit" | "ask" | "checkpointed">;
  /** Fires on Stop. */
  signal: AbortSignal;
  /** Longer results are clipped. It is lower for a model with a small context window. */
  maxChars: number;
  /** Resolves once the action is allowed and the turn's checkpoint is taken. A denial rejects, and ends the call. */
  permit(action: Action, changes?: TextChange[]): Promise<void>;
  /** Updates the call's card. */
  show(update: Omit<ToolUpdate, "id">): void;
  /** Records the text that the model now knows a file to hold. */
  saw(path: string, text: string): void;
  hasSeen(path: string): boolean;
  /** The text that the model takes a file to hold: `current` unless it saw another, and null if that is forgotten. */
  believed(path: string, current: string): string | null;
}

export interface ToolResult {
  text: string;
  isError?: boolean;
  media?: UserPart[];
}

export interface PreparedCall {
  title: string;
  /** A rejection's message goes back to the model as the result. */
  run(context: ToolContext): Promise<ToolResult | string>;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: JSONSchema7;
  kind: ToolKind;
  /** It changes nothing, so it may run alongside its neighbours. */
  parallel?: boolean;
  /** Repeating it with the same result is waiting, not a loop. */
  waits?(input: unknown): boolean;
  /** Throws for invalid arguments. */
  prepare(input: unknown): PreparedCall;
}
