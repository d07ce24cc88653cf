import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Definition } from "@/lib/agent-types/definitions";
import { AppError, messageOf } from "@/lib/errors";
import type { SessionConfig } from "@/lib/session/inputs";
import type { Deps } from "@/server/services";
import { buildCatalogue, type Catalogue, editsSchema, NO_EDITS } from "./catalogue";
import { INTERNAL_TYPES, type Known } from "./cross-check";
import type { CatalogueEditor } from "./editor";
import { chooseConfig, type Effective, effectiveSetup, type Surroundings } from "./effective";
import { makeRecipe, type Recipe } from "./recipe";
import { type Survey, surveyWorkspace } from "./survey";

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
  /** Why the files on disk are not the configuration in use, if they are not. */
  problem(): string | null;
  reload(): Promise<void>;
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
>;

/** Call `reload` once every service has registered its tools. */
export function createAgentTypes(deps: Needs): AgentTypes {
  const { config, providers, hostedAgents, backends, sessionTools, workspaces } = deps;
  const folder = join(config.dataDir, "config");
  const lastGood = deps.settings.define("agent-types.last-good", editsSchema, NO_EDITS);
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

  async function known(): Promise<Known> {
    const each = <T>(read: (workspaceId: string) => Promise<T[]>): Promise<T[]> =>
      Promise.all(workspaces.list().map(({ id }) => read(id).catch(() => []))).then((lists) => lists.flat());
    const guidance = await each((id) => deps.prompts.guidance.list(id));
    const groupsOf = (kind: string): string[] =>
      guidance.filter((entry) => entry.kind === kind).flatMap((entry) => entry.groupIds);
    return {
      tools: (await tools()).map(({ name }) => name),
      mcpServers: (await each((id) => deps.mcp.servers(id))).map(({ name }) => name),
      providers: providers.overview().providers.map(({ id }) => id),
      backends: (await backends.list()).backends.map(({ id }) => id),
      groups: { skill: groupsOf("skill"), rule: groupsOf("rule") },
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
    return makeRecipe(catalogue, agentType, { pinned: config.env.PROMPT_VERSION?.trim(), roll: Math.random() });
  }

  return {
    tools,
    usersOf,
    recipe,
    editor: openEditor,
    catalogue: () => catalogue,
    problem: () => problem,
    addUsers: (source) => void userSources.push(source),

    async reload() {
      // Most installations have no edits, and need not load the code that checks them.
      if (!existsSync(folder) && JSON.stringify(lastGood.get()) === JSON.stringify(NO_EDITS)) return;
      try {
        await (await openEditor()).reload();
      } catch (error) {
        problem = messageOf(error);
        throw error;
      }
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
      return chosen;
    },

    effective: async (wanted, backend, workspaceId) =>
      setupFor(wanted, backend, await surveyWorkspace(deps, workspaceId)),
  };
}
