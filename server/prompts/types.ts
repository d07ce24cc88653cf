import type { UserMessage } from "@/lib/session/types";
import type { PromptPart } from "@/server/agents/types";

export interface BuiltPrompt {
  parts: PromptPart[];
  /** For the people in the session, such as an attachment that has since been deleted. */
  warnings: string[];
}

/** Turns what people sent into what an agent receives. */
export interface Prompts {
  /** Merges the messages into one, in order, with each referenced file once. The message's text comes first. */
  build(workspaceId: string, messages: UserMessage[]): Promise<BuiltPrompt>;
  /** The rules and the skills index that go ahead of a first message, or null if there are none. */
  preamble(workspaceId: string): Promise<string | null>;
  /** The text of a skill's `SKILL.md`. An unknown name is refused with the known ones. */
  readSkill(workspaceId: string, name: string): Promise<string>;
}
