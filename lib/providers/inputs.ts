import { z } from "zod";

/** No context window may be set below this: the system prompt and the tools alone take half of it. */
export const MIN_CONTEXT_WINDOW = 8_000;

export const apiKeySchema = z
  .string()
  .trim()
  .max(8_000)
  .regex(/^[!-~]*$/, "The key holds spaces or characters that no key has. Copy it again.");

export const providerInputSchema = z.object({
  /** Left out, a free id is made from the kind. */
  id: z
    .string()
    .trim()
    .regex(/^[\w-]{1,40}$/, "must be 1 to 40 letters, digits, - or _")
    .optional(),
  kind: z.string(),
  /** Empty for the kind's usual address. */
  baseUrl: z.string().trim().max(2_000).default(""),
  /** Empty keeps the stored key, provided that the address stays the same. */
  apiKey: apiKeySchema.default(""),
  /** For a server that cannot list its models. */
  model: z.string().trim().max(200).default(""),
});
export type ProviderInput = z.infer<typeof providerInputSchema>;

/** What a person states about a model. Null leaves it to the catalogue. Prices are in USD per million tokens. */
export const modelFactsSchema = z.object({
  contextWindow: z.number().int().min(MIN_CONTEXT_WINDOW, "A context window holds at least 8,000 tokens.").nullable(),
  inputPrice: z.number().nonnegative().nullable(),
  outputPrice: z.number().nonnegative().nullable(),
});
export type ModelFacts = z.infer<typeof modelFactsSchema>;

/** Null chooses automatically. */
export const defaultModelsSchema = z.object({ large: z.string().nullable(), small: z.string().nullable() });
export type DefaultModels = z.infer<typeof defaultModelsSchema>;

/** Only the first colon splits, since model names have their own (`ollama:qwen3:8b`). */
export function splitModelId(id: string): { providerId: string; name: string } | null {
  const at = id.indexOf(":");
  const [providerId, name] = [id.slice(0, at).trim(), id.slice(at + 1).trim()];
  return at > 0 && name ? { providerId, name } : null;
}
