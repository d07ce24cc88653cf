import type { PriceCalculation, Usage } from "@pydantic/genai-prices";
import type { ModelFacts } from "@/lib/providers/inputs";
import type { Provider, TokenCounts } from "./types";

const MILLION = 1_000_000;
/** Few enough tokens to stay in a model's lowest price tier. */
const SAMPLE_TOKENS = 1_000;
/** For a model that nobody knows. If it holds less, the provider's refusal starts a compaction. */
const ASSUMED_WINDOW = 128_000;
const ASSUMED_LOCAL_WINDOW = 32_000;

/** Fills in what a person has not stated from the catalogue, which ships with the package. */
export async function factsOf(
  provider: Provider,
  model: string,
  stated: ModelFacts,
): Promise<ModelFacts & { contextWindow: number }> {
  const listed = await lookUp(provider, model, { input_tokens: SAMPLE_TOKENS, output_tokens: SAMPLE_TOKENS });
  const assumed = provider.kind.local ? ASSUMED_LOCAL_WINDOW : ASSUMED_WINDOW;
  return {
    contextWindow: stated.contextWindow ?? listed?.model.context_window ?? assumed,
    inputPrice: stated.inputPrice ?? (listed ? (listed.input_price * MILLION) / SAMPLE_TOKENS : null),
    outputPrice: stated.outputPrice ?? (listed ? (listed.output_price * MILLION) / SAMPLE_TOKENS : null),
  };
}

export async function costOf(
  provider: Provider,
  model: string,
  stated: ModelFacts,
  { inputTokens, outputTokens }: TokenCounts,
): Promise<number | null> {
  const [input, output] = [inputTokens.total ?? 0, outputTokens.total ?? 0];
  if (stated.inputPrice !== null || stated.outputPrice !== null) {
    const { inputPrice, outputPrice } = await factsOf(provider, model, stated);
    return (input * (inputPrice ?? 0) + output * (outputPrice ?? 0)) / MILLION;
  }
  const [cacheRead, cacheWrite] = [inputTokens.cacheRead ?? 0, inputTokens.cacheWrite ?? 0];
  const listed = await lookUp(provider, model, {
    // The catalogue throws if the parts exceed the whole, which some gateways report.
    input_tokens: Math.max(input, cacheRead + cacheWrite),
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
  });
  return listed?.total_price ?? null;
}

async function lookUp({ kind, url }: Provider, model: string, usage: Usage): Promise<PriceCalculation | null> {
  if (kind.local) return null;
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const providerId = findProvider({ providerApiUrl: url })?.id ?? kind.catalogue;
  return calcPrice(usage, model, { providerId });
}
