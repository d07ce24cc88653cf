import type { GuidanceEntry, GuidanceFields, GuidanceKind } from "@/lib/guidance";
import type { UserMessage } from "@/lib/session/types";
import type { PromptPart } from "@/server/agents/types";

export interface BuiltPrompt {
  parts: PromptPart[];
  /** For the people in the session, such as an attachment that has since been deleted. */
  warnings: string[];
}

/** The groups that an agent sees. Null or absent means all, `[]` none. An entry with no group is in `default`. */
export interface GroupFilter {
  ruleGroupIds?: string[] | null;
  skillGroupIds?: string[] | null;
}

/** The rules and skills of the server and of a workspace. Only the server's are ever written. */
export interface Guidance {
  /** The workspace's come first, and win over the server's of the same id. */
  list(workspaceId: string): Promise<GuidanceEntry[]>;
  /** With `create`, an id that is taken is refused. */
  save(kind: GuidanceKind, id: string, fields: GuidanceFields, options: { create: boolean }): Promise<void>;
  remove(kind: GuidanceKind, id: string): Promise<void>;
}

/** Turns what people sent into what an agent receives. */
export interface Prompts {
  readonly guidance: Guidance;
  /** Merges the messages into one, in order, with each referenced file once. The message's text comes first. */
  build(workspaceId: string, messages: UserMessage[]): Promise<BuiltPrompt>;
  /** The rules and the skills index that go ahead of a first message, or null if there are none. */
  preamble(workspaceId: string, filter?: GroupFilter): Promise<string | null>;
  /** The text of a skill's `SKILL.md`. An unknown name is refused with the known ones. */
  readSkill(workspaceId: string, name: string, filter?: GroupFilter): Promise<string>;
}
