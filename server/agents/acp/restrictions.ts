import type { AgentSetup } from "@/server/agents/types";
import type { McpServerConfig } from "@/server/mcp/types";
import { type Profile, SHARED_TOOLS } from "./profiles/types";

function nativeNames({ toolNames = {}, mcpToolName }: Profile, tool: string): string[] {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  if (server && name) return [mcpToolName?.(server, name) ?? tool];
  return Object.entries(toolNames).find(([ours]) => ours === tool)?.[1] ?? [];
}

/** A setup's tool lists in the agent's own names. MCP tools are allowed by server, so `tools` has none. */
export function nativeTools(profile: Profile, setup: AgentSetup): { tools: string[] | null; denied: string[] } {
  const denied = [...new Set(setup.disallowedTools?.flatMap((tool) => nativeNames(profile, tool)))];
  const allowed = setup.tools
    ?.filter((tool) => !tool.startsWith("mcp__"))
    .flatMap((tool) => nativeNames(profile, tool));
  return { tools: allowed ? [...new Set(allowed)].filter((tool) => !denied.includes(tool)) : null, denied };
}

export function permittedServers(servers: McpServerConfig[], { tools, sessionTools }: AgentSetup): McpServerConfig[] {
  const wanted = servers.filter(
    ({ name }) =>
      name !== sessionTools?.server.name && (tools?.some((tool) => tool.startsWith(`mcp__${name}__`)) ?? true),
  );
  return sessionTools ? [...wanted, sessionTools.server] : wanted;
}

/** What the setup itself decides about an MCP tool, or null if that is up to the guard. */
export function presetAnswer(tool: string, { tools, disallowedTools, sessionTools }: AgentSetup): boolean | null {
  // That server offers only the tools that this session may use.
  if (sessionTools && tool.startsWith(`mcp__${sessionTools.server.name}__`)) return true;
  return tools?.includes(tool) === false || disallowedTools?.includes(tool) ? false : null;
}

/** The parts of a setup that this agent would not keep to, each as a phrase for a person. */
export function unenforceable(profile: Profile, setup: AgentSetup): string[] {
  const { systemPrompt, maxTurns, modelParams, provider, tools, disallowedTools = [] } = setup;
  const lacks = (part: Profile["enforces"][number]): boolean => !profile.enforces.includes(part);
  const itsOwn = disallowedTools.filter(
    (tool) => tool.startsWith("mcp__") || SHARED_TOOLS.some((name) => name === tool),
  );
  const allowed = nativeTools(profile, setup).tools ?? [];
  const comeAlong = SHARED_TOOLS.filter(
    (tool) => !tools?.includes(tool) && nativeNames(profile, tool).some((name) => allowed.includes(name)),
  );
  return [
    systemPrompt?.mode === "replace" && lacks("systemPrompt") && "a replaced system prompt",
    maxTurns !== undefined && lacks("maxTurns") && "a limit on turns",
    Object.values(modelParams ?? {}).some((value) => value !== undefined) && "model parameters",
    provider && !profile.formats.includes(provider.format) && `a provider that speaks the ${provider.format} format`,
    tools && lacks("tools") && "a list of tools",
    itsOwn.length > 0 && lacks("disallowedTools") && `leaving out ${itsOwn.join(", ")}`,
    ...comeAlong.map((tool) => `leaving out ${tool}, which it does not separate from an allowed tool`),
  ].filter((phrase) => typeof phrase === "string");
}
