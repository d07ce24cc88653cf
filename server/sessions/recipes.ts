import type { Overrides } from "@/lib/agent-types/overrides";
import { AgentError, AppError } from "@/lib/errors";
import type { SessionConfig } from "@/lib/session/inputs";
import type { Effective } from "@/server/agent-types/effective";
import type { Extras, Recipe } from "@/server/agent-types/recipe";
import type { Deps } from "@/server/services";
import type { SessionLog } from "./log";
import type { SessionStore } from "./store";

export const DEFAULT_AGENT_TYPE = "main";

/**
 * The recipes of one session. Each is stored with the session, encrypted, and a config names its own by id.
 * So a later edit of an agent type does not reach a session that has begun.
 */
export class Recipes {
  readonly #known = new Map<string, Recipe>();

  constructor(
    private readonly deps: Deps<"agentTypes" | "secrets">,
    private readonly log: SessionLog,
    private readonly store: SessionStore,
  ) {}

  async of({ recipeId, agentType = DEFAULT_AGENT_TYPE }: SessionConfig): Promise<Recipe> {
    if (!recipeId) return this.deps.agentTypes.recipe(agentType);
    const known = this.#known.get(recipeId);
    if (known) return known;
    const sealed = await this.store.blob(this.log.state.head.id, recipeId);
    if (sealed === null) throw new AppError("not_found", "This session's configuration is missing.");
    const recipe: Recipe = JSON.parse(this.deps.secrets.open(sealed));
    this.#known.set(recipeId, recipe);
    return recipe;
  }

  async effective(config: SessionConfig): Promise<Effective> {
    return this.deps.agentTypes.effective(await this.of(config), config.backend, this.log.state.head.workspaceId);
  }

  /** A key that a request brought stays with the session, but serves only the person who sent it. */
  async checkKeyOwner(config: SessionConfig, personId: string): Promise<void> {
    const { keyOwner = personId, overrides } = await this.of(config);
    if (keyOwner === personId || !overrides.model_provider?.api_key) return;
    const message = "This session runs on a key that someone else's request brought.";
    throw new AgentError({ kind: "other", message, advice: "Pick a model, then send the message again." });
  }

  /** The config that follows from `base` with another type or a request's overrides, which replace earlier ones. */
  async derive(
    base: SessionConfig,
    overrides: Overrides,
    extras: Extras & Partial<Pick<Recipe, "definition">> = {},
  ): Promise<SessionConfig> {
    const current = await this.of(base);
    const { isSubAgent, customPrompt, grantedTools } = current;
    const agentType = overrides.agent_type || current.agentType;
    const typed =
      agentType === current.agentType
        ? current
        : { ...this.deps.agentTypes.recipe(agentType), isSubAgent, customPrompt, grantedTools };
    const config = this.deps.agentTypes.configFor({ ...typed, ...extras, overrides }, base);
    // The type and the mode live in the config, so requests that differ only in those share a recipe.
    const { agent_type: _type, mode: _mode, ...kept } = overrides;
    const given = Object.entries(kept).filter(([, value]) => value);
    const recipe = { ...typed, ...extras, overrides: Object.fromEntries(given) };
    const text = JSON.stringify(recipe);
    const recipeId =
      base.recipeId && text === JSON.stringify(current)
        ? base.recipeId
        : this.log.addBlob(this.deps.secrets.seal(text));
    this.#known.set(recipeId, recipe);
    return { ...config, recipeId };
  }

  /** A person's change of backend, model, mode or type. */
  async change(base: SessionConfig, change: Partial<SessionConfig>): Promise<SessionConfig> {
    const { backend = base.backend, mode = base.mode, agentType = base.agentType } = change;
    const { model = backend === base.backend ? base.model : null } = change;
    const next = { ...base, backend, model, mode };
    const { overrides, definition } = await this.of(base);
    if (!base.recipeId || agentType !== base.agentType) return this.derive(next, { agent_type: agentType });
    if (backend === base.backend && model === base.model) return next;
    // The person's choice wins over the type's, and over the program and provider that a request named.
    const { agent_server, context_servers } = overrides.agent_config ?? {};
    const agent_config = { context_servers, agent_server: backend === base.backend ? agent_server : undefined };
    const released = { definition: { ...definition, backend: null, model: null } };
    return this.derive(next, { ...overrides, agent_config, model_provider: undefined }, released);
  }
}
