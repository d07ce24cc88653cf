import type { Episode, EpisodeFields, EpisodeQuery } from "@/lib/memory";

/** The scope of episodes in shared groups. */
export const SHARED = "";

/** Where episodes are kept, as one workspace reaches it. A scope is a workspace's id, or `SHARED`. */
export interface EpisodeStore {
  add(scope: string, fields: EpisodeFields): Promise<void>;
  /** Best first, or newest first for an empty query. */
  search(scopes: string[], query: EpisodeQuery): Promise<Episode[]>;
  /** Which of the scopes holds the episode, if any does. */
  scopeOf(scopes: string[], id: string): Promise<string | null>;
  remove(scope: string, id: string): Promise<void>;
}
