import { createAnthropic } from "@ai-sdk/anthropic";
import type { JSONObject, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { z } from "zod";
import type { ModelParams, Wire } from "../types";
import { getJson } from "./http";

const MAX_OUTPUT_TOKENS = 32_000;
/** Other vendors' models behind this format often allow less. */
const MAX_FOREIGN_OUTPUT_TOKENS = 8_192;
const THINKING_BUDGET = 8_000;
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

interface StreamEvent {
  type: string;
  index: number;
  delta: { type: string; text?: string; thinking?: string };
}

export const wire: Wire = {
  // An empty key, unlike a missing one, keeps the SDK from reading the process's variables.
  connect: ({ url, apiKey }, model, fetch) =>
    createAnthropic({ baseURL: `${url}/v1`, apiKey: apiKey ?? "", fetch })(model),

  plainText({ type, index, delta }: StreamEvent) {
    if (type !== "content_block_delta") return null;
    if (delta.type === "text_delta") return { block: `text ${index}`, text: delta.text };
    return delta.type === "thinking_delta" ? { block: `thinking ${index}`, text: delta.thinking } : null;
  },

  tune: (call, model, { params, cacheKey, reasoning }) => ({
    ...call,
    prompt: cacheKey ? withBreakpoints(call.prompt) : call.prompt,
    maxOutputTokens: call.maxOutputTokens ?? (model.includes("claude") ? MAX_OUTPUT_TOKENS : MAX_FOREIGN_OUTPUT_TOKENS),
    providerOptions: reasoning
      ? { anthropic: { thinking: thinking(model, params), effort: params.reasoning_effort } }
      : undefined,
  }),

  async listModels({ url, apiKey }) {
    const headers = { "x-api-key": apiKey ?? "", "anthropic-version": "2023-06-01" };
    return (await getJson(`${url}/v1/models?limit=1000`, headers, listSchema)).data.map((model) => model.id);
  },
};

function thinking(model: string, { thinking_enabled, thinking_budget }: ModelParams): JSONObject | undefined {
  if (thinking_enabled === false) return { type: "disabled" };
  // From 4.6 on, a model decides itself when to think. A two-digit limit keeps a date from passing as a version.
  const [, major = 0, minor = 0] = /claude-[a-z]+-(\d+)(?:[-.](\d{1,2})(?!\d))?/.exec(model) ?? [];
  const adaptive = Number(major) > 4 || (Number(major) === 4 && Number(minor) >= 6);
  if (adaptive && !thinking_budget) return { type: "adaptive", display: "summarized" };
  if (thinking_enabled || thinking_budget) return { type: "enabled", budgetTokens: thinking_budget ?? THINKING_BUDGET };
  return undefined;
}

/**
 * Marks the system prompt, the end of the previous request and the end of this one. The cache is searched only
 * 20 blocks back from a mark, which one round of parallel calls can exceed.
 */
function withBreakpoints(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  const marks = [0, prompt.findLastIndex((message) => message.role === "assistant") - 1, prompt.length - 1];
  return prompt.map((message, at) => (marks.includes(at) ? { ...message, providerOptions: CACHED } : message));
}
