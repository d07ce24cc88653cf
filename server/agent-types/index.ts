import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Definition } from "@/lib/agent-types/definitions";
import { AppError, messageOf } from "@/lib/errors";
import type { SessionConfig } from "@/lib/session/inputs";
import type { Deps } from "@/server/services";
import { buildCatalogue, type Catalogue, editsSchema, NO_EDITS } from "./catalogue";
import { INTERNAL_TYPES, isToolOf, type Known } from "./cross-check";
import type { CatalogueEditor } from "./editor";
import { chooseConfig, type Effective, effectiveSetup, type Surroundings } from "./effective";
import { makeRecipe, type Recipe } from "./recipe";
import { type Survey, surveyWorkspace } from "./survey";
import { workspaceOffers } from "./workspace-offers";

const BUILTIN = "builtin";

export interface ToolInfo {
  name: string;
  description: string;
  /** `agent`: the built-in agent's, which hosted agents have their own versions of. `session`: ours, for every backend. */
  group_id: "agent" | "session";
  parameters: object;
}

export interface AgentTypes {
  /** The last good configuration. */
  catalogue(): Catalogue;
  /** Why the files on disk or PROMPT_VERSION are not in use, if they are not. */
  problem(): string | null;
  reload(): Promise<void>;
  /** The first reload. It starts no MCP server, and reports a fault instead of throwing it. */
  load(): Promise<void>;
  editor(): Promise<CatalogueEditor>;
  tools(): Promise<ToolInfo[]>;
  /** What refers to a type by name, each as a phrase. */
  usersOf(name: string): Promise<string[]>;
  /** Adds a source of such users, which then keep a type from being deleted or renamed. */
  addUsers(source: (name: string) => Promise<string[]>): void;
  /** The type as it stands now, with a version of its prompt chosen. */
  recipe(agentType: string): Recipe;
  /** The session config that a recipe leads to. Refuses one whose backend would ignore part of it. */
  configFor(recipe: Recipe, base: SessionConfig): SessionConfig;
  effective(recipe: Recipe, backend: string, workspaceId: string): Promise<Effective>;
}

type Needs = Deps<
  | "config"
  | "log"
  | "settings"
  | "workspaces"
  | "documents"
  | "policy"
  | "providers"
  | "mcp"
  | "prompts"
  | "builtinAgents"
  | "hostedAgents"
  | "backends"
  | "sessionTools"
  | "extensions"
>;

/** Call `load` once every service has registered its tools. */
export function createAgentTypes(deps: Needs): AgentTypes {
  const { config, providers, hostedAgents, backends, sessionTools } = deps;
  const folder = join(config.dataDir, "config");
  const lastGood = deps.settings.define("agent-types.last-good", editsSchema, NO_EDITS);
  const pinned = config.env.PROMPT_VERSION?.trim();
  const offers = workspaceOffers(deps);
  const userSources: ((name: string) => Promise<string[]>)[] = [];
  let catalogue = buildCatalogue(lastGood.get());
  let problem: string | null = null;
  let editor: Promise<CatalogueEditor> | undefined;

  const typeTools = (): ReturnType<typeof sessionTools.list> => sessionTools.list().filter((tool) => !tool.grantedOnly);

  function setupFor(recipe: Recipe, backend: string, survey: Survey = { stacks: [], variables: {} }): Effective {
    const replaceable = (): boolean =>
      hostedAgents.unenforceable(backend, { systemPrompt: { mode: "replace", text: "" } }).length === 0;
    const prompt: Surroundings["prompt"] = backend === BUILTIN ? "ours" : replaceable() ? "replaceable" : "append-only";
    return effectiveSetup(recipe, { ...survey, prompt, sessionTools: typeTools().map(({ name }) => name) });
  }

  /** What the backend would not keep to, in a phrase. */
  function objections(recipe: Recipe, backend: string): string[] {
    const { name } = backends.get(backend);
    const { setup } = setupFor(recipe, backend);
    const ignored =
      backend !== BUILTIN
        ? hostedAgents.unenforceable(backend, setup)
        : setup.process || setup.metadata
          ? ["agent_server's command, args, env or metadata"]
          : [];
    return ignored.length > 0 ? [`${name} cannot honour ${ignored.join(", or ")}`] : [];
  }

  async function tools(): Promise<ToolInfo[]> {
    const own = await deps.builtinAgents.tools.list();
    return [
      ...own.map(({ name, description, inputSchema }) => ({
        name,
        description,
        group_id: "agent" as const,
        parameters: inputSchema,
      })),
      ...typeTools().map(({ name, description, input }) => ({
        name,
        description,
        group_id: "session" as const,
        parameters: z.toJSONSchema(input, { io: "input" }),
      })),
    ];
  }

  async function known(wanted?: Catalogue): Promise<Known> {
    return {
      tools: (await tools()).map(({ name }) => name),
      ...(await offers(wanted)),
      stacks: deps.policy.stackNames(),
      providers: providers.overview().providers.map(({ id }) => id),
      backends: (await backends.list()).backends.map(({ id }) => id),
      optionChecks: deps.extensions.optionChecks,
      objections: (definition: Definition) =>
        definition.backend ? objections({ ...recipe("main"), definition }, definition.backend) : [],
    };
  }

  async function usersOf(name: string): Promise<string[]> {
    const found = await Promise.all(userSources.map((source) => source(name)));
    return [...(INTERNAL_TYPES.includes(name) ? ["Wheelhouse itself"] : []), ...found.flat()];
  }

  function openEditor(): Promise<CatalogueEditor> {
    editor ??= import("./editor").then(
      ({ CatalogueEditor }) =>
        new CatalogueEditor({
          folder,
          known,
          typeUsers: usersOf,
          current: () => catalogue,
          async adopt(edits) {
            await lastGood.set(edits);
            catalogue = buildCatalogue(edits);
            problem = null;
          },
        }),
    );
    return editor;
  }

  function recipe(agentType: string): Recipe {
    return makeRecipe(catalogue, agentType, { pinned, roll: Math.random() });
  }

  /** A version that no template has would leave every session to the weighted split. */
  function pinProblem(): string | null {
    const versions = new Set(Object.values(catalogue.templates).flatMap((template) => Object.keys(template.versions)));
    if (!pinned || versions.has(pinned)) return null;
    return `PROMPT_VERSION is "${pinned}", but no template has that version (known: ${[...versions].join(", ") || "none"}).`;
  }

  async function reload(asksServers: boolean): Promise<void> {
    // Most installations have no edits, and need not load the code that checks them.
    if (!existsSync(folder) && JSON.stringify(lastGood.get()) === JSON.stringify(NO_EDITS)) return;
    try {
      await (await openEditor()).reload({ asksServers });
    } catch (error) {
      problem = messageOf(error);
      throw error;
    }
  }

  return {
    tools,
    usersOf,
    recipe,
    editor: openEditor,
    catalogue: () => catalogue,
    problem: () => problem ?? pinProblem(),
    addUsers: (source) => void userSources.push(source),

    reload: () => reload(true),

    async load() {
      await reload(false).catch(() => deps.log.warn(`Keeping the last good agent types. ${problem}`));
      const unpinned = pinProblem();
      if (unpinned) deps.log.warn(unpinned);
    },

    configFor(wanted, base) {
      const chosen = chooseConfig(wanted, base, (backend) => backend === BUILTIN);
      const named = wanted.overrides.model_provider;
      if (named && chosen.model !== null && !providers.access(named.id)) {
        throw new AppError(
          "bad_request",
          `model_provider.id: there is no provider "${named.id}". Give api_key or base_url to bring your own.`,
        );
      }
      const [objection] = objections(wanted, chosen.backend);
      if (objection) throw new AppError("bad_request", `${objection}. Choose another agent or agent type.`);
      const { tools: allowed, mcpServers = [] } = setupFor(wanted, chosen.backend).setup;
      const unused = allowed && mcpServers.find(({ name }) => !allowed.some((tool) => isToolOf(name, tool)));
      // A sub-agent is handed its parent's servers, wanted or not.
      if (unused && !wanted.isSubAgent) {
        throw new AppError(
          "bad_request",
          `agent_config.context_servers.${unused.name}: the agent type "${wanted.agentType}" allows none of its tools.`,
        );
      }
      return chosen;
    },

    effective: async (wanted, backend, workspaceId) =>
      setupFor(wanted, backend, await surveyWorkspace(deps, workspaceId)),
  };
}
