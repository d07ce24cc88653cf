import type { Definition } from "@/lib/agent-types/definitions";
import type { Overrides } from "@/lib/agent-types/overrides";
import { fill, fitsStacks, renderSections } from "@/lib/agent-types/templates";
import { splitModelId } from "@/lib/providers/inputs";
import type { SessionConfig } from "@/lib/session/inputs";
import type { AgentSetup } from "@/server/agents/types";
import type { McpServerConfig } from "@/server/mcp/types";
import type { Recipe } from "./recipe";

const COMMUNICATION_TOOLS = ["send_message", "complete_task"];
const NEVER_FOR_SUB_AGENTS = ["create_sub_session", "check_sub_progress", "delete_session"];
const DEFAULT_AGENT_SERVER = "claude-code-acp";

/** What the pure rules need to know of the backend and the workspace. */
export interface Surroundings {
  /** Whether the backend has no system prompt but the one we give it, and whether its own can be replaced. */
  prompt: "ours" | "replaceable" | "append-only";
  /** The session tools that a type can be given. */
  sessionTools: string[];
  stacks: string[];
  variables: Record<string, string>;
}

export interface Effective {
  setup: Omit<AgentSetup, "sessionTools">;
  sessionTools: string[];
  userPrompt: string | null;
}

/**
 * The backend, model and mode that a recipe asks for: the request's, else the type's, else the session's own.
 * `takesProviderIds` says whether a backend names its models as `provider_id:model_name`.
 */
export function chooseConfig(
  { definition, overrides, agentType, promptVersion }: Recipe,
  base: SessionConfig,
  takesProviderIds: (backend: string) => boolean,
): SessionConfig {
  const server = overrides.agent_config?.agent_server;
  const backend = server ? server.agent_id || DEFAULT_AGENT_SERVER : (definition.backend ?? base.backend);
  const provider = overrides.model_provider;
  const wanted = provider ? `${provider.id}:${provider.default_model}` : definition.model;
  const named = wanted && (takesProviderIds(backend) ? wanted : splitModelId(wanted)?.name);
  const model = requestProvider(overrides) ? null : named || (backend === base.backend ? base.model : null);
  return { backend, model, mode: overrides.mode ?? base.mode, agentType, promptVersion };
}

/** Shipped defaults, the agent type and the request, merged into what an agent is started with. */
export function effectiveSetup(recipe: Recipe, around: Surroundings): Effective {
  const { definition, overrides, sideJobs, isSubAgent, grantedTools = [] } = recipe;
  const { agent_server: server, context_servers: mcp } = overrides.agent_config ?? {};
  const { tools, disallowed } = toolsOf(definition);
  const isOurs = (name: string): boolean => around.sessionTools.includes(name) || COMMUNICATION_TOOLS.includes(name);
  const barred = [...disallowed, ...(isSubAgent ? NEVER_FOR_SUB_AGENTS : [])];
  const disallowedTools = tools ? [] : disallowed.filter((name) => !isOurs(name));
  const env = Object.entries(server?.env ?? {}).map(([name, value]) => [name, withProvider(value, overrides)]);
  const process = definedOnly({
    command: server?.command || undefined,
    args: server?.args?.length ? server.args : undefined,
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
  });
  return {
    setup: definedOnly({
      systemPrompt: systemPrompt(recipe, around),
      tools: tools?.filter((name) => !isOurs(name) && !disallowed.includes(name)),
      disallowedTools: disallowedTools.length > 0 ? disallowedTools : undefined,
      maxTurns: definition.max_turns ?? undefined,
      modelParams: definition.model_params ?? undefined,
      guidance: {
        skillGroupIds: definition.include_skills ? definition.visible_skill_group_ids : [],
        ruleGroupIds: definition.include_rules ? definition.visible_rule_group_ids : [],
      },
      mcpServers: mcp && Object.keys(mcp).length > 0 ? Object.entries(mcp).flatMap(mcpServer) : undefined,
      process: Object.keys(process).length > 0 ? process : undefined,
      metadata: server?.metadata && Object.keys(server.metadata).length > 0 ? server.metadata : undefined,
      // A request that hands its provider over in variables has done so itself.
      provider: Object.values(server?.env ?? {}).some((value) => value.includes("{MODEL_PROVIDER_"))
        ? undefined
        : requestProvider(overrides),
      sideJobs,
    }),
    sessionTools: [
      ...around.sessionTools.filter((name) => (tools?.includes(name) ?? true) && !barred.includes(name)),
      ...grantedTools,
    ],
    userPrompt: overrides.user_prompt || null,
  };
}

/** `tools` is undefined when all are allowed. */
function toolsOf({ tools, disallowed_tools }: Definition): { tools: string[] | undefined; disallowed: string[] } {
  return { tools: tools?.[0] === "*" ? undefined : (tools ?? COMMUNICATION_TOOLS), disallowed: disallowed_tools ?? [] };
}

function systemPrompt(recipe: Recipe, around: Surroundings): AgentSetup["systemPrompt"] {
  const { definition, overrides, customPrompt } = recipe;
  if (overrides.system_prompt)
    return { mode: around.prompt === "append-only" ? "append" : "replace", text: overrides.system_prompt };

  const options = Object.entries(definition.extension_options ?? {}).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const variables = { ...recipe.variables, ...Object.fromEntries(options), ...around.variables };
  const custom = [fill(definition.system_prompt_template, variables), customPrompt].filter(Boolean).join("\n\n");
  const sections = recipe.sections.filter(
    (section) =>
      section.enabled && (around.prompt === "ours" || !section.builtin_only) && fitsStacks(section, around.stacks),
  );
  // A template with no place for the type's own text must not lose it.
  const placed = sections.some(({ content }) => content.includes("{{custom_append}}"));
  const text = [renderSections(sections, { ...variables, custom_append: custom }), placed ? "" : custom]
    .filter(Boolean)
    .join("\n\n");
  if (around.prompt === "ours") return { mode: "replace", text };
  return text ? { mode: "append", text } : undefined;
}

/** With an address or a key of its own, a request's provider stands alone and never borrows a stored key. */
function requestProvider({ model_provider: provider }: Overrides): AgentSetup["provider"] {
  if (!provider || !(provider.base_url || provider.api_key)) return undefined;
  const protocol = provider.api_protocol ?? (provider.requires_openai_auth ? "openai" : "anthropic");
  return {
    id: protocol,
    format: protocol === "openai" && provider.base_url ? "openai-compatible" : protocol,
    apiKey: provider.api_key || null,
    baseUrl: provider.base_url || null,
    model: provider.default_model,
  };
}

function withProvider(value: string, { model_provider: provider }: Overrides): string {
  if (!provider) return value;
  const values = new Map([
    ["ID", provider.id],
    ["NAME", provider.name ?? provider.id],
    ["API_KEY", provider.api_key ?? ""],
    ["BASE_URL", provider.base_url ?? ""],
    ["DEFAULT_MODEL", provider.default_model],
  ]);
  return value.replace(/\{MODEL_PROVIDER_(\w+)\}/g, (whole, key: string) => values.get(key) ?? whole);
}

type ContextServer = NonNullable<NonNullable<Overrides["agent_config"]>["context_servers"]>[string];

function mcpServer([name, { enabled, command, args, env }]: [string, ContextServer]): McpServerConfig[] {
  return enabled && command ? [{ type: "stdio", name, command, args: args ?? [], env: env ?? {} }] : [];
}

function definedOnly<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** The same, fit to be shown. A secret can sit in any variable or argument, so those are all hidden. */
export function masked({ setup, ...rest }: Effective): Effective {
  const MASK = "••••";
  const hide = (values: Record<string, string> | undefined): Record<string, string> =>
    Object.fromEntries(Object.keys(values ?? {}).map((name) => [name, MASK]));
  const { provider, process, mcpServers, metadata } = setup;
  return {
    ...rest,
    setup: definedOnly({
      ...setup,
      sideJobs: undefined,
      provider: provider && {
        ...provider,
        apiKey: provider.apiKey && MASK,
        baseUrl: provider.baseUrl && new URL(provider.baseUrl).origin,
      },
      process: process && { command: process.command, args: process.args?.map(() => MASK), env: hide(process.env) },
      metadata: metadata && hide(metadata),
      mcpServers: mcpServers?.map((server) =>
        server.type === "stdio"
          ? { ...server, args: server.args.map(() => MASK), env: hide(server.env) }
          : { ...server, headers: hide(server.headers) },
      ),
    }),
  };
}
