import { z } from "zod";
import { messageOf } from "@/lib/errors";
import { type ModelFacts, modelFactsSchema } from "@/lib/providers/inputs";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { SHIPPED_KINDS } from "./kinds";
import { makeProvider, providerFromVariables } from "./provider";
import type { Provider, ProviderKind } from "./types";

const savedSchema = z.object({
  id: z.string(),
  kind: z.string(),
  baseUrl: z.string().nullable(),
  sealedKey: z.string().nullable(),
});
const listSchema = z.object({ providerId: z.string(), url: z.string(), models: z.array(z.string()) });
const statedSchema = z.object({ modelId: z.string(), facts: modelFactsSchema });

const UNSTATED: ModelFacts = { contextWindow: null, inputPrice: null, outputPrice: null };

/** The configured providers and what is known of their models. */
export class ProviderStore {
  readonly #kinds = new Map(SHIPPED_KINDS.map((kind) => [kind.id, kind]));
  readonly #saved: Setting<z.infer<typeof savedSchema>[]>;
  readonly #lists: Setting<z.infer<typeof listSchema>[]>;
  readonly #stated: Setting<z.infer<typeof statedSchema>[]>;
  #providers: Provider[] | null = null;

  constructor(private readonly deps: Deps<"config" | "settings" | "secrets">) {
    this.#saved = deps.settings.define("providers", z.array(savedSchema), []);
    this.#lists = deps.settings.define("providers.models", z.array(listSchema), []);
    this.#stated = deps.settings.define("providers.facts", z.array(statedSchema), []);
  }

  get kinds(): ProviderKind[] {
    return [...this.#kinds.values()];
  }

  register(kind: ProviderKind): () => void {
    if (this.#kinds.has(kind.id)) throw new Error(`A provider kind named ${kind.id} is already registered.`);
    this.#kinds.set(kind.id, kind);
    this.#providers = null;
    return () => {
      this.#kinds.delete(kind.id);
      this.#providers = null;
    };
  }

  /** A saved provider hides the variables of the same id entirely, so their key never meets its address. */
  all(): Provider[] {
    if (!this.#providers) {
      const saved = this.#saved.get().flatMap((entry) => this.#unseal(entry) ?? []);
      const fromVariables = this.kinds
        .filter((kind) => !saved.some((provider) => provider.id === kind.id))
        .flatMap((kind) => providerFromVariables(kind, this.deps.config.env) ?? []);
      this.#providers = [...saved, ...fromVariables];
    }
    return this.#providers;
  }

  find(id: string): Provider | undefined {
    return this.all().find((provider) => provider.id === id);
  }

  async put({ id, kind, baseUrl, apiKey }: Provider): Promise<void> {
    const entry = { id, kind: kind.id, baseUrl, sealedKey: apiKey && this.deps.secrets.seal(apiKey) };
    const saved = this.#saved.get();
    const at = saved.findIndex((other) => other.id === id);
    this.#providers = null;
    await this.#saved.set(at < 0 ? [...saved, entry] : saved.with(at, entry));
  }

  async delete(id: string): Promise<void> {
    this.#providers = null;
    await this.#saved.set(this.#saved.get().filter((entry) => entry.id !== id));
    await this.#lists.set(this.#lists.get().filter((list) => list.providerId !== id));
  }

  /** The models that the provider last listed at its present address. */
  listed({ id, url }: Provider): string[] | undefined {
    return this.#lists.get().find((list) => list.providerId === id && list.url === url)?.models;
  }

  setListed({ id, url }: Provider, models: string[]): Promise<void> {
    return this.#lists.set([
      ...this.#lists.get().filter((list) => list.providerId !== id),
      { providerId: id, url, models },
    ]);
  }

  stated(modelId: string): ModelFacts {
    return this.#stated.get().find((entry) => entry.modelId === modelId)?.facts ?? UNSTATED;
  }

  setStated(modelId: string, facts: ModelFacts): Promise<void> {
    return this.#stated.set([...this.#stated.get().filter((entry) => entry.modelId !== modelId), { modelId, facts }]);
  }

  #unseal({ id, kind: kindId, baseUrl, sealedKey }: z.infer<typeof savedSchema>): Provider | null {
    const kind = this.#kinds.get(kindId);
    if (!kind) return null;
    try {
      return makeProvider(kind, { id, baseUrl, apiKey: sealedKey && this.deps.secrets.open(sealedKey) });
    } catch (error) {
      return { ...makeProvider(kind, { id, baseUrl, apiKey: null }), problem: messageOf(error) };
    }
  }
}
