import { z } from "zod";
import type { Deps } from "@/server/services";
import type { Catalogue } from "./catalogue";
import { isToolOf, type Known } from "./cross-check";

const names = z.array(z.string());
const offersSchema = z.object({ mcpServers: names, skill: names, rule: names });
type Offers = z.infer<typeof offersSchema>;

type Needs = Deps<"settings" | "workspaces" | "mcp" | "prompts">;

/**
 * The MCP servers and the groups of rules and skills that workspaces have. With a catalogue, the servers whose tools it
 * names are asked for them. No pod is started for this: a workspace without one counts with what it had last time.
 */
export function workspaceOffers(deps: Needs): (wanted?: Catalogue) => Promise<Pick<Known, "mcpServers" | "groups">> {
  const { workspaces, mcp, prompts } = deps;
  const lastSeen = deps.settings.define("agent-types.offers", z.record(z.string(), offersSchema), {});

  async function read(id: string) {
    const [servers, guidance] = await Promise.all([
      mcp.servers(id).catch(() => []),
      prompts.guidance.list(id).catch(() => []),
    ]);
    const groupsOf = (kind: string): string[] =>
      guidance.flatMap((entry) => (entry.kind === kind ? entry.groupIds : []));
    const offers = { mcpServers: servers.map(({ name }) => name), skill: groupsOf("skill"), rule: groupsOf("rule") };
    return { id, servers, offers };
  }

  return async (wanted) => {
    const ids = workspaces.list().map(({ id }) => id);
    const isAwake = (id: string): boolean => !workspaces.volumes || workspaces.volumes.status(id).state === "running";
    const found = await Promise.all(ids.filter(isAwake).map(read));
    const seen: Record<string, Offers> = {
      ...lastSeen.get(),
      ...Object.fromEntries(found.map((f) => [f.id, f.offers])),
    };
    if (workspaces.volumes && found.length > 0) await lastSeen.set(seen);
    const all = (kind: keyof Offers): string[] => ids.flatMap((id) => seen[id]?.[kind] ?? []);

    const named = Object.values(wanted?.types ?? {}).flatMap((type) => [
      ...(type.tools ?? []),
      ...(type.disallowed_tools ?? []),
    ]);
    const mcpServers: Known["mcpServers"] = new Map();
    for (const { id, servers } of found) {
      for (const server of servers.filter(({ name }) => !mcpServers.has(name))) {
        const listed = named.some((name) => isToolOf(server.name, name)) ? await mcp.tools(id, [server]) : null;
        mcpServers.set(server.name, listed?.failures.length === 0 ? listed.tools.map(({ name }) => name) : null);
      }
    }
    for (const name of all("mcpServers")) if (!mcpServers.has(name)) mcpServers.set(name, null);
    return { mcpServers, groups: { skill: all("skill"), rule: all("rule") } };
  };
}
