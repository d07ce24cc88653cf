import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { DefaultModels, ModelFacts, ProviderInput } from "@/lib/providers/inputs";
import type { ModelChoice } from "@/lib/session/types";
import type { AgentSetup } from "@/server/agents/types";

export type WireFormat = "anthropic" | "openai" | "openai-compatible" | "google";

export interface ProviderAccess {
  id: string;
  format: WireFormat;
  apiKey: string | null;
  /** As the provider's own SDK takes it in its variable (`ANTHROPIC_BASE_URL` has no `/v1`). Null for its usual address. */
  baseUrl: string | null;
}

/** An entry of the registry: a service, or a family of servers, that providers can be made from. */
export interface ProviderKind {
  id: string;
  name: string;
  /** `baseUrl` is null at the usual address. */
  format(baseUrl: string | null, env: Record<string, string | undefined>): WireFormat;
  /** Null when an address must be given. */
  usualUrl: string | null;
  /** Whether the usual address needs a key. */
  needsKey: boolean;
  /** The variables that configure it. The provider then has the kind's id. */
  variables?: { key: string; baseUrl: string };
  /** The models to start with. */
  models?: { large: string; small: string };
  /** Its id in the price catalogue. */
  catalogue?: string;
  /** It runs on the person's own hardware: no price, and a small context window until one is set. */
  local?: boolean;
}

/** A configured provider. It holds the key, so it never leaves the server. */
export interface Provider extends ProviderAccess {
  kind: ProviderKind;
  name: string;
  /** `baseUrl`, or the usual address. */
  url: string;
  /** `person` has someone's own key. */
  source: "settings" | "variables" | "request" | "person";
  /** Why it cannot be used as it stands. */
  problem: string | null;
}

export type ModelParams = NonNullable<AgentSetup["modelParams"]>;

export interface CallTuning {
  params: ModelParams;
  /** Groups the requests that share a prefix. Null for a one-off request, which is not worth caching. */
  cacheKey: string | null;
  /** False leaves reasoning to the model's own default. */
  reasoning: boolean;
}

/** How one wire format is spoken. */
export interface Wire {
  connect(provider: Provider, model: string, fetch: typeof globalThis.fetch): LanguageModelV3;
  /**
   * Picks out an event that adds to one block of text or reasoning, and tells the SDK nothing else. The event is
   * whatever JSON arrived, and this may throw on one of another shape.
   */
  plainText?(event: never): { block: string; text: unknown } | null;
  /** Adds the format's own settings for reasoning, caching and output length. */
  tune(call: LanguageModelV3CallOptions, model: string, tuning: CallTuning): LanguageModelV3CallOptions;
  listModels(provider: Provider): Promise<string[]>;
}

/** The input total includes the cached tokens, and the output total the reasoning. */
export interface TokenCounts {
  inputTokens: { total: number | undefined; cacheRead?: number; cacheWrite?: number };
  outputTokens: { total: number | undefined };
}

export interface Model {
  /** `provider_id:model_name`. */
  id: string;
  name: string;
  provider: Provider;
  /** Resolves when the reply has ended. If `onPart` throws, this rejects with its error. */
  stream(
    call: LanguageModelV3CallOptions,
    tuning: CallTuning,
    onPart: (part: LanguageModelV3StreamPart) => void,
  ): Promise<void>;
  contextWindow(): Promise<number>;
  /** In USD, or null when the price is unknown. */
  cost(usage: TokenCounts): Promise<number | null>;
}

/** What the browser may know. */
export interface ProvidersOverview {
  kinds: Pick<ProviderKind, "id" | "name" | "usualUrl" | "needsKey" | "local">[];
  providers: (Pick<Provider, "id" | "name" | "baseUrl" | "url" | "source" | "problem"> & {
    kind: string;
    hasKey: boolean;
    models: string[];
  })[];
  /** What was chosen in settings. */
  chosen: DefaultModels;
  /** What is used. */
  effective: DefaultModels;
  /** Which of the two a variable fixes. */
  fixed: { large: boolean; small: boolean };
}

export interface ModelDetails {
  name: string;
  /** What is used, whoever stated it. */
  effective: ModelFacts;
  stated: ModelFacts;
}

/** A place where a person may put a key of their own. The key is never part of it. */
export interface OwnKeySlot {
  id: string;
  name: string;
  /** Where the key is sent. */
  origin: string;
  hasTeamKey: boolean;
  hasOwnKey: boolean;
  problem: string | null;
}

/** The providers as the team, or one person, has them. */
export interface ProviderView {
  /** A provider that can be used, with its key. */
  access(providerId: string): Provider | null;
  /** Why no provider can be used, or null if one can. */
  problem(): string | null;
  /** Every known model, the default first. */
  choices(): ModelChoice[];
  /** Null is the default model. Rejects with an `AgentError`. */
  model(id: string | null): Promise<Model>;
  /** The model for side jobs, when `large` does the work. */
  smallModel(large: Model): Promise<Model>;
}

export interface Providers extends ProviderView {
  /** With a person's own keys in place of the team's. */
  of(personId: string | undefined): ProviderView;
  readonly ownKeys: {
    slots(personId: string): OwnKeySlot[];
    /** Tests the key, and stores it only if it works. */
    save(personId: string, providerId: string, apiKey: string): Promise<void>;
    /** With no provider named, removes all of the person's keys. */
    remove(personId: string, providerId?: string): Promise<void>;
  };
  /** Returns how to take it away again. */
  register(kind: ProviderKind): () => void;
  overview(): ProvidersOverview;
  /** A model of a provider that a request brought. Nothing configured here is used, and nothing is stored. */
  oneOff(access: ProviderAccess, model: string): Promise<Model>;
  /** In USD, or null when the price is unknown. */
  cost(provider: Provider, model: string, counts: TokenCounts): Promise<number | null>;
  /** Tests the connection, and stores the provider only if it works. Resolves to its id. */
  save(input: ProviderInput): Promise<string>;
  remove(id: string): Promise<void>;
  /** Tests the connection and renews the list of models. */
  refresh(id: string): Promise<string[]>;
  details(id: string): Promise<ModelDetails[]>;
  setFacts(modelId: string, facts: ModelFacts): Promise<void>;
  setDefaults(defaults: DefaultModels): Promise<void>;
}
