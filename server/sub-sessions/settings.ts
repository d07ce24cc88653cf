import { z } from "zod";
import { MAX_ACTIVE_SUB_AGENTS, MAX_AGENT_MESSAGES } from "@/lib/session/sub-agents";

export const subAgentSettingsSchema = z.object({
  /** Where a sub-agent works when its type does not say. */
  workspace: z.enum(["share", "copy", "empty"]),
  /** Sub-agents of one session that may work at once. */
  maxActive: z.number().int().min(1).max(MAX_ACTIVE_SUB_AGENTS),
  /** Tasks, messages and reports that the agents of one tree may send before a person writes again. */
  maxMessages: z.number().int().min(1).max(MAX_AGENT_MESSAGES),
});
export type SubAgentSettings = z.infer<typeof subAgentSettingsSchema>;

export const DEFAULT_SETTINGS: SubAgentSettings = { workspace: "share", maxActive: 5, maxMessages: 50 };
