import { AgentError, messageOf } from "@/lib/errors";
import { type DefaultModels, defaultModelsSchema, splitModelId } from "@/lib/providers/inputs";
import { loadUndici } from "@/server/outbound";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { costOf, factsOf } from "./catalogue";
import { testConnection } from "./connection";
import { placeOf } from "./faults";
import type { ProviderStore } from "./store";
import type { Model, Provider } from "./types";
import { loadWire } from "./wire";

/** Decides which model an id, or the lack of one, stands for. */
export class Models {
  readonly chosen: Setting<DefaultModels>;
  /** Set by variables, which win over settings. */
  readonly fixed: DefaultModels;

  constructor(
    { config: { env }, settings }: Deps<"config" | "settings">,
    private readonly store: ProviderStore,
    readonly providers = (): Provider[] => store.all(),
  ) {
    this.chosen = settings.define("providers.defaults", defaultModelsSchema, { large: null, small: null });
    this.fixed = { large: env.WHEELHOUSE_MODEL?.trim() || null, small: env.WHEELHOUSE_SMALL_MODEL?.trim() || null };
  }

  find(id: string): Provider | undefined {
    return this.providers().find((provider) => provider.id === id);
  }

  /** A provider's models: the kind's own picks, the rest of its list, and any that only a default names. */
  namesOf(provider: Provider): string[] {
    const listed = this.store.listed(provider);
    const named = [this.#named("large"), this.#named("small")].flatMap((id) => {
      const parts = id ? splitModelId(id) : null;
      return parts?.providerId === provider.id ? [parts.name] : [];
    });
    // Another address may serve other models altogether.
    const expected = (name: string): boolean => (listed ? listed.includes(name) : provider.baseUrl === null);
    return [...new Set([...Object.values(provider.kind.models ?? {}).filter(expected), ...(listed ?? []), ...named])];
  }

  largeId(): string | null {
    const named = this.#named("large");
    if (named) return named;
    const provider = this.#preferred();
    const name = provider && this.namesOf(provider)[0];
    return name ? `${provider.id}:${name}` : null;
  }

  /** Stays with the large model's provider unless told otherwise, so that no text goes to a second company unasked. */
  smallId(largeId: string): string {
    const provider = this.find(splitModelId(largeId)?.providerId ?? "");
    const name = provider?.kind.models?.small;
    return this.#named("small") ?? (name && this.namesOf(provider).includes(name) ? `${provider.id}:${name}` : largeId);
  }

  async open(wanted: string | null): Promise<Model> {
    const id = wanted ?? this.largeId() ?? (await this.#discover());
    const parts = splitModelId(id);
    if (!parts) throw notConfigured(`"${id}" is not a model id.`, "Write it as provider_id:model_name.");
    const provider = this.find(parts.providerId);
    if (!provider) throw notConfigured(`The provider "${parts.providerId}" of the model ${id} is not configured.`);
    return this.connect(provider, parts.name);
  }

  async connect(provider: Provider, name: string): Promise<Model> {
    if (provider.problem) throw notConfigured(provider.problem, `Correct it in ${placeOf(provider)}.`);
    const id = `${provider.id}:${name}`;
    const [wire, { streamCall }] = await Promise.all([
      loadWire(provider.format),
      import("./wire/stream"),
      loadUndici(),
    ]);
    return {
      id,
      name,
      provider,
      stream(call, tuning, onPart) {
        const { temperature, top_p: topP } = tuning.params;
        const tuned = wire.tune({ ...call, temperature, topP }, name, tuning);
        return streamCall(wire, { provider, model: name }, tuned, onPart);
      },
      contextWindow: async () => (await factsOf(provider, name, this.store.stated(id))).contextWindow,
      cost: (usage) => costOf(provider, name, this.store.stated(id), usage),
    };
  }

  #named(size: keyof DefaultModels): string | null {
    return this.fixed[size] ?? this.chosen.get()[size];
  }

  #preferred(): Provider | undefined {
    const providers = this.providers();
    return providers.find((provider) => !provider.problem) ?? providers[0];
  }

  /** Asks a provider that came from variables, with no model named, what it serves. */
  async #discover(): Promise<string> {
    const provider = this.#preferred();
    if (!provider) throw notConfigured("No model provider is set up.");
    try {
      await this.store.setListed(provider, await testConnection(provider, Object.values(provider.kind.models ?? {})));
    } catch (error) {
      throw notConfigured(messageOf(error), "Check it in Settings → Models, or name a model in WHEELHOUSE_MODEL.");
    }
    return `${provider.id}:${this.namesOf(provider)[0]}`;
  }
}

function notConfigured(message: string, advice = "Add a key or a model server in Settings → Models."): AgentError {
  return new AgentError({ kind: "not_configured", message, advice });
}
