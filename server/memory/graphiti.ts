import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { Episode, EpisodeFields, EpisodeQuery } from "@/lib/memory";
import type { Mcp } from "@/server/mcp/types";
import { type EpisodeStore, SHARED } from "./store";

/** Graphiti lists episodes without paging, and cannot fetch one by id. Older ones than this are out of reach. */
const MAX_LISTED = 1000;
const CALL_MS = 10_000;

const episodesSchema = z.object({
  episodes: z.array(
    z.object({
      uuid: z.string(),
      name: z.string(),
      content: z.string(),
      created_at: z.string().nullable(),
      source_description: z.string(),
      group_id: z.string(),
    }),
  ),
});
const factsSchema = z.object({ facts: z.array(z.object({ episodes: z.array(z.string()).default([]) })) });

/** Graphiti's group ids take letters, digits, - and _, as our workspace ids do. */
const groupOf = (scope: string): string => (scope === SHARED ? "wheelhouse-shared" : `wheelhouse_${scope}`);

/** Episodes in a Graphiti server, through its MCP tools. The type is the episode's name. */
export class GraphitiStore implements EpisodeStore {
  constructor(
    private readonly mcp: Mcp,
    private readonly workspaceId: string,
    private readonly url: string,
  ) {}

  async add(scope: string, { type, content, source, group_id }: EpisodeFields): Promise<void> {
    const source_description = `${group_id}\n${source}`;
    await this.#call(
      "add_memory",
      { name: type, episode_body: content, group_id: groupOf(scope), source: "text", source_description },
      z.object({}),
    );
  }

  async search(scopes: string[], { query, types, group_id, limit }: EpisodeQuery): Promise<Episode[]> {
    const listed = (await this.#list(scopes)).filter(
      (episode) => (!types?.length || types.includes(episode.type)) && (!group_id || episode.group_id === group_id),
    );
    if (!query.trim()) return listed.slice(0, limit).map(({ scope: _scope, ...episode }) => episode);
    // It ranks the facts that it drew from episodes, and each fact names those episodes.
    const { facts } = await this.#call(
      "search_memory_facts",
      { query, group_ids: scopes.map(groupOf), max_facts: limit * 3 },
      factsSchema,
    );
    const byId = new Map(listed.map(({ scope: _scope, ...episode }) => [episode.id, episode]));
    return [...new Set(facts.flatMap((fact) => fact.episodes))].flatMap((id) => byId.get(id) ?? []).slice(0, limit);
  }

  async scopeOf(scopes: string[], id: string): Promise<string | null> {
    return (await this.#list(scopes)).find((episode) => episode.id === id)?.scope ?? null;
  }

  async remove(scope: string, id: string): Promise<void> {
    await this.#call("delete_episode", { uuid: id, group_id: groupOf(scope) }, z.object({}));
  }

  async #list(scopes: string[]): Promise<(Episode & { scope: string })[]> {
    const { episodes } = await this.#call(
      "get_episodes",
      { group_ids: scopes.map(groupOf), max_episodes: MAX_LISTED },
      episodesSchema,
    );
    return episodes.flatMap(({ uuid, name, content, created_at, source_description, group_id: graph }) => {
      const scope = scopes.find((candidate) => groupOf(candidate) === graph);
      const [group_id = "", ...source] = source_description.split("\n");
      return scope === undefined
        ? []
        : [
            {
              id: uuid,
              type: name,
              content,
              group_id,
              source: source.join("\n"),
              createdAt: Date.parse(created_at ?? "") || 0,
              scope,
            },
          ];
    });
  }

  async #call<T>(name: string, input: object, schema: z.ZodType<T>): Promise<T> {
    const fail = (reason: string): never => {
      throw new AppError("unavailable", `Graphiti: ${reason}`);
    };
    const { tools, failures } = await this.mcp.tools(this.workspaceId, [
      { type: "http", name: "graphiti", url: this.url, headers: {} },
    ]);
    const tool =
      tools.find((candidate) => candidate.name === `mcp__graphiti__${name}`) ??
      fail(failures[0]?.error ?? `it has no tool ${name}.`);
    const { text, isError } = await tool.call(input, AbortSignal.timeout(CALL_MS));
    if (isError) fail(text);
    // It reports its own failures as ordinary results.
    const answer: { error?: string } = JSON.parse(text);
    return answer.error ? fail(answer.error) : schema.parse(answer);
  }
}
