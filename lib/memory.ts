import { z } from "zod";

export const EPISODE_TYPES = [
  "code_change",
  "bug_fix",
  "architecture_decision",
  "dependency_update",
  "performance_issue",
  "security_finding",
  "test_failure",
  "user_preference",
  "domain_knowledge",
  "team_convention",
  "language_change",
];

export const MAX_EPISODE_CHARS = 10_000;

/** An episode in such a group is seen from every workspace. */
export function isSharedGroup(groupId: string): boolean {
  return groupId === "shared" || groupId.startsWith("shared/");
}

export const episodeFieldsSchema = z.object({
  type: z.string(),
  content: z.string().trim().min(1).max(MAX_EPISODE_CHARS),
  source: z.string().trim().max(500).default(""),
  group_id: z.string().trim().min(1).max(100).default("default"),
});
export type EpisodeFields = z.infer<typeof episodeFieldsSchema>;

export interface Episode extends EpisodeFields {
  id: string;
  createdAt: number;
}

export const episodeQuerySchema = z.object({
  query: z.string().max(MAX_EPISODE_CHARS).default("").describe("Words to look for. Empty lists the newest."),
  types: z.array(z.string()).max(100).optional(),
  group_id: z.string().optional(),
  limit: z.number().int().min(1).max(1000).default(10),
});
export type EpisodeQuery = z.infer<typeof episodeQuerySchema>;
