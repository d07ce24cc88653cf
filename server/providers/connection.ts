import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { AppError } from "@/lib/errors";
import { diagnose } from "./faults";
import type { Provider, Wire } from "./types";
import { loadWire } from "./wire";

const MAX_MODELS = 2_000;
const PROBE_TIMEOUT_MS = 60_000;
/** The fewest that every format accepts. */
const PROBE_TOKENS = 16;

/**
 * Tests a provider and resolves to its models. A server that has no list is tested with a tiny request to the first
 * of `known`, the models that we have other reasons to expect there.
 */
export async function testConnection(provider: Provider, known: string[]): Promise<string[]> {
  if (provider.problem) throw new AppError("bad_request", provider.problem);
  const wire = await loadWire(provider.format);
  const refuse = (error: unknown): never => {
    throw new AppError("bad_request", diagnose(error, provider).failure.message);
  };

  const listed = await wire
    .listModels(provider)
    .catch((error: unknown) => (diagnose(error, provider).kind === "rejected" ? [] : refuse(error)));
  const model = listed[0] ?? known[0];
  if (!model) throw new AppError("bad_request", `${provider.url} lists no models. Check the address, or name a model.`);
  if (listed.length === 0) return probe(wire, provider, model).then(() => known, refuse);

  if (await listIsPublic(wire, provider)) {
    await probe(wire, provider, model).catch(
      (error: unknown) => diagnose(error, provider).status === 401 && refuse(error),
    );
  }
  return [...new Set(listed)].slice(0, MAX_MODELS);
}

/** Some gateways list their models to anyone, which then says nothing about the key. */
async function listIsPublic(wire: Wire, provider: Provider): Promise<boolean> {
  if (!provider.apiKey || !provider.baseUrl) return false;
  return wire.listModels({ ...provider, apiKey: null }).then(
    () => true,
    () => false,
  );
}

async function probe(wire: Wire, provider: Provider, model: string): Promise<void> {
  const { streamCall } = await import("./wire/stream");
  const call: LanguageModelV3CallOptions = {
    prompt: [{ role: "user", content: [{ type: "text", text: "Reply with OK." }] }],
    maxOutputTokens: PROBE_TOKENS,
    abortSignal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  };
  await streamCall(wire, { provider, model }, call, (part) => {
    if (part.type === "error") throw part.error;
  });
}
