import { AppError } from "@/lib/errors";
import { diagnose } from "./faults";
import type { Provider } from "./types";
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
  const refusal = (error: unknown): AppError => new AppError("bad_request", diagnose(error, provider).failure.message);

  const listed = await wire.listModels(provider).catch((error: unknown) => {
    if (diagnose(error, provider).kind === "rejected") return [];
    throw refusal(error);
  });
  if (listed.length > 0) return [...new Set(listed)].slice(0, MAX_MODELS);

  const [model] = known;
  if (!model) throw new AppError("bad_request", `${provider.url} lists no models. Check the address, or name a model.`);
  try {
    const { stream } = await wire.connect(provider, model).doStream({
      prompt: [{ role: "user", content: [{ type: "text", text: "Reply with OK." }] }],
      maxOutputTokens: PROBE_TOKENS,
      abortSignal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
    });
    for await (const part of stream) if (part.type === "error") throw part.error;
    return known;
  } catch (error) {
    throw refusal(error);
  }
}
