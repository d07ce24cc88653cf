import { z } from "zod";
import { AppError } from "@/lib/errors";
import { type Episode, type EpisodeFields, type EpisodeQuery, isSharedGroup } from "@/lib/memory";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { EmbeddedStore } from "./embedded";
import { type EpisodeStore, SHARED } from "./store";

export const graphitiUrlSchema = z.url({ protocol: /^https?$/ }).nullable();

/** What was learned in a workspace. A worktree or a copy shares its parent's. */
export interface Memory {
  /** The address of a Graphiti MCP server to use in place of our database. */
  readonly graphitiUrl: Setting<string | null>;
  /** Saving what is already there changes nothing. */
  add(workspaceId: string, fields: EpisodeFields): Promise<void>;
  /** Looks in the workspace and in the shared groups. */
  search(workspaceId: string, query: EpisodeQuery): Promise<Episode[]>;
  isShared(workspaceId: string, id: string): Promise<boolean>;
  replace(workspaceId: string, id: string, fields: EpisodeFields): Promise<void>;
  remove(workspaceId: string, id: string): Promise<void>;
}

export function createMemory({
  db,
  settings,
  workspaces,
  mcp,
  extensions,
}: Deps<"db" | "settings" | "workspaces" | "mcp" | "extensions">): Memory {
  const graphitiUrl = settings.define("memory.graphiti", graphitiUrlSchema, null);
  const embedded = new EmbeddedStore(db);
  const ownScope = (workspaceId: string): string => workspaces.get(workspaceId).parentId ?? workspaceId;

  async function storeFor(workspaceId: string): Promise<EpisodeStore> {
    const url = graphitiUrl.get();
    return url ? new (await import("./graphiti")).GraphitiStore(mcp, workspaceId, url) : embedded;
  }

  async function locate(workspaceId: string, id: string): Promise<{ store: EpisodeStore; scope: string }> {
    const store = await storeFor(workspaceId);
    const scope = await store.scopeOf([ownScope(workspaceId), SHARED], id);
    if (scope === null) throw new AppError("not_found", "There is no such memory here.");
    return { store, scope };
  }

  function checkTypes(types: string[]): void {
    const unknown = types.find((type) => !extensions.episodeTypes.has(type));
    if (unknown === undefined) return;
    throw new AppError(
      "bad_request",
      `There is no episode type "${unknown}". The types are ${[...extensions.episodeTypes].join(", ")}.`,
    );
  }

  function scopeFor(workspaceId: string, { type, group_id }: EpisodeFields): string {
    checkTypes([type]);
    return isSharedGroup(group_id) ? SHARED : ownScope(workspaceId);
  }

  return {
    graphitiUrl,
    async add(workspaceId, fields) {
      const scope = scopeFor(workspaceId, fields);
      const store = await storeFor(workspaceId);
      const alike = await store.search([scope], {
        query: fields.content,
        types: [fields.type],
        group_id: fields.group_id,
        limit: 5,
      });
      if (!alike.some(({ content }) => content === fields.content)) await store.add(scope, fields);
    },
    async search(workspaceId, query) {
      checkTypes(query.types ?? []);
      return (await storeFor(workspaceId)).search([ownScope(workspaceId), SHARED], query);
    },
    isShared: async (workspaceId, id) => (await locate(workspaceId, id)).scope === SHARED,
    async replace(workspaceId, id, fields) {
      const { store, scope } = await locate(workspaceId, id);
      await store.add(scopeFor(workspaceId, fields), fields);
      await store.remove(scope, id);
    },
    async remove(workspaceId, id) {
      const { store, scope } = await locate(workspaceId, id);
      await store.remove(scope, id);
    },
  };
}
