import type { FileDiff, SessionSummary } from "./types";

export const MAX_ACTIVE_SUB_AGENTS = 20;
export const MAX_AGENT_MESSAGES = 1000;
export const MIN_COMPARED = 2;
export const MAX_COMPARED = 6;

/** What a copy has that the folder it came from has not been given. */
export interface CopyChanges {
  /** The first few; `total` counts them all. A binary or very long diff has an empty patch. */
  files: FileDiff[];
  total: number;
  added: number;
  removed: number;
}

export function isActive({ status }: Pick<SessionSummary, "status">): boolean {
  return status === "working" || status === "waiting";
}
