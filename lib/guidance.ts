import { z } from "zod";

export const MAX_GUIDANCE_BYTES = 100 * 1024;

export const guidanceKindSchema = z.enum(["rule", "skill"]);
export type GuidanceKind = z.infer<typeof guidanceKindSchema>;

/** What a person can set in a rule or a skill. */
export const guidanceFieldsSchema = z.object({
  description: z.string().trim().max(1024).default(""),
  groupIds: z.array(z.string().trim().min(1).max(64)).max(100).default([]),
  enabled: z.boolean().default(true),
  body: z.string().max(MAX_GUIDANCE_BYTES),
});
export type GuidanceFields = z.infer<typeof guidanceFieldsSchema>;

/** A rule, which is given to agents whole, or a skill, which they are told of and read when they need it. */
export interface GuidanceEntry extends GuidanceFields {
  kind: GuidanceKind;
  /** The rule's file name without `.md`, or the name of the skill's folder. */
  id: string;
  source: "server" | "workspace";
  /** Absolute for the server's, relative for a workspace's. */
  path: string;
  /** Why agents do not get it, if it is unreadable or another of the same id comes first. */
  problem: string | null;
}
