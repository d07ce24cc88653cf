import { AppError } from "@/lib/errors";
import { type ProviderInput, splitModelId } from "@/lib/providers/inputs";
import type { Deps } from "@/server/services";
import { costOf, factsOf } from "./catalogue";
import { testConnection } from "./connection";
import { Models } from "./models";
import { OwnKeys } from "./own-keys";
import { completeAddress, makeProvider, providerFromRequest } from "./provider";
import { ProviderStore } from "./store";
import type { Provider, Providers, ProviderView } from "./types";

export function createProviders(deps: Deps<"config" | "settings" | "secrets">): Providers {
  const store = new ProviderStore(deps);
  const models = new Models(deps, store);
  const ownKeys = new OwnKeys(deps, store);

  function get(id: string): Provider {
    const provider = store.find(id);
    if (!provider) throw new AppError("not_found", `There is no provider named "${id}".`);
    return provider;
  }

  function checkModelId(id: string): void {
    const parts = splitModelId(id);
    if (!parts) throw new AppError("bad_request", `"${id}" is not of the form provider_id:model_name.`);
    get(parts.providerId);
  }

  async function connect(provider: Provider, named: string[]): Promise<string[]> {
    const known = [...named, ...(store.listed(provider) ?? Object.values(provider.kind.models ?? {}))];
    return [...new Set([...named, ...(await testConnection(provider, known))])];
  }

  return {
    ...viewOf(models),
    of: (personId) =>
      viewOf(personId && deps.config.team ? new Models(deps, store, () => ownKeys.providersOf(personId)) : models),
    ownKeys,
    register: (kind) => store.register(kind),

    overview() {
      const large = models.largeId();
      return {
        kinds: store.kinds.map(({ id, name, usualUrl, needsKey, local }) => ({ id, name, usualUrl, needsKey, local })),
        providers: store.all().map((provider) => ({
          id: provider.id,
          name: provider.name,
          kind: provider.kind.id,
          // A malformed address may hold a password.
          baseUrl: provider.baseUrl && withoutSecrets(provider.baseUrl),
          url: withoutSecrets(provider.url),
          source: provider.source,
          problem: provider.problem,
          hasKey: provider.apiKey !== null,
          models: models.namesOf(provider),
        })),
        chosen: models.chosen.get(),
        effective: { large, small: large && models.smallId(large) },
        fixed: { large: models.fixed.large !== null, small: models.fixed.small !== null },
      };
    },

    oneOff: (access, model) => models.connect(providerFromRequest(access), model),
    cost: (provider, model, counts) => costOf(provider, model, store.stated(`${provider.id}:${model}`), counts),

    async save(input) {
      const provider = providerFromInput(store, input);
      const listed = await connect(provider, input.model ? [input.model] : []);
      await store.put(provider);
      await store.setListed(provider, listed);
      return provider.id;
    },

    async remove(id) {
      if (get(id).source === "variables") {
        throw new AppError("conflict", `"${id}" comes from the server's variables. Unset them and restart.`);
      }
      await store.delete(id);
      const kept = (model: string | null): string | null => (model?.startsWith(`${id}:`) ? null : model);
      const { large, small } = models.chosen.get();
      await models.chosen.set({ large: kept(large), small: kept(small) });
    },

    async refresh(id) {
      const provider = get(id);
      const expected = models.namesOf(provider);
      await store.setListed(
        provider,
        await testConnection(provider, expected.length ? expected : Object.values(provider.kind.models ?? {})),
      );
      return models.namesOf(provider);
    },

    details(id) {
      const provider = get(id);
      return Promise.all(
        models.namesOf(provider).map(async (name) => {
          const stated = store.stated(`${id}:${name}`);
          return { name, stated, effective: await factsOf(provider, name, stated) };
        }),
      );
    },

    async setFacts(modelId, facts) {
      checkModelId(modelId);
      await store.setStated(modelId, facts);
    },

    async setDefaults(defaults) {
      for (const id of [defaults.large, defaults.small]) if (id !== null) checkModelId(id);
      await models.chosen.set(defaults);
    },
  };
}

function viewOf(models: Models): ProviderView {
  const usable = (): Provider[] => models.providers().filter((provider) => !provider.problem);
  return {
    access: (id) => usable().find((provider) => provider.id === id) ?? null,
    problem: () => (usable().length > 0 ? null : (models.providers()[0]?.problem ?? "No model provider is set up.")),
    choices() {
      const providers = usable();
      const large = models.largeId();
      return providers
        .flatMap((provider) =>
          models.namesOf(provider).map((name) => ({
            id: `${provider.id}:${name}`,
            name: providers.length > 1 ? `${name} · ${provider.name}` : name,
          })),
        )
        .sort((a, b) => Number(b.id === large) - Number(a.id === large));
    },
    model: (id) => models.open(id),
    smallModel: (large) => models.open(models.smallId(large.id)),
  };
}

function providerFromInput(store: ProviderStore, input: ProviderInput): Provider {
  const kind = store.kinds.find(({ id }) => id === input.kind);
  if (!kind) {
    const known = store.kinds.map(({ id }) => id).join(", ");
    throw new AppError("bad_request", `There is no provider kind "${input.kind}". The kinds are ${known}.`);
  }
  const id = input.id ?? freeId(store, kind.id);
  const before = store.find(id);
  const baseUrl = input.baseUrl === before?.baseUrl ? input.baseUrl : input.baseUrl && completeAddress(input.baseUrl);
  const provider = makeProvider(kind, { id, baseUrl, apiKey: input.apiKey || null });
  if (input.apiKey || !before?.apiKey) return provider;
  if (provider.url !== before.url) {
    throw new AppError("bad_request", "The address changed. Enter the key again to send it there.");
  }
  return makeProvider(kind, { id, baseUrl, apiKey: before.apiKey });
}

/** A provider that cannot be used gives up its id. */
function freeId(store: ProviderStore, base: string): string {
  let id = base;
  for (let n = 2; store.find(id)?.problem === null; n++) id = `${base}-${n}`;
  return id;
}

function withoutSecrets(address: string): string {
  return address.replace(/[^/]*@|[?#].*/g, "");
}
