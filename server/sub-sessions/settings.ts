import { z } from "zod";

export const subAgentSettingsSchema = z.object({
  /** Where a sub-agent works when its type does not say. */
  workspace: z.enum(["share", "copy", "empty"]),
  /** Sub-agents of one session that may work at once. */
  maxActive: z.number().int().min(1).max(20),
  /** Tasks, messages and reports that the agents of one tree may send before a person writes again. */
  maxMessages: z.number().int().min(1).max(1000),
});
export type SubAgentSettings = z.infer<typeof subAgentSettingsSchema>;

export const DEFAULT_SETTINGS: SubAgentSettings = { workspace: "share", maxActive: 5, maxMessages: 50 };
