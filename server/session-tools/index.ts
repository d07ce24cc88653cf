import type { z } from "zod";
import type { SessionHead } from "@/lib/session/types";
import type { AgentSetup } from "@/server/agents/types";
import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";

/** A tool of Wheelhouse's own, which every backend can be given. It runs without asking. */
export interface SessionTool<Input = never> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It is switched on for single sessions, and never by an agent type's `tools`. */
  grantedOnly?: boolean;
  /** Throws an `AppError` to give the model an error. */
  run(input: Input, context: { session: SessionHead; signal: AbortSignal }): Promise<string>;
}

export interface SessionTools {
  register<Input>(tool: SessionTool<Input>): void;
  list(): Pick<SessionTool<unknown>, "name" | "description" | "input" | "grantedOnly">[];
  /** The named tools, bound to one session's agent until `released` fires. Undefined if there are none. */
  bind(session: () => SessionHead, names: string[], released: AbortSignal): AgentSetup["sessionTools"];
}

export function createSessionTools(_deps: Deps<"config">): SessionTools {
  return pending<SessionTools>("sessionTools", { list: () => [], bind: () => undefined });
}
