import { createOpenAI } from "@ai-sdk/openai";
import type { Wire } from "../types";
import { listOpenAiModels } from "./openai-models";

/** The Responses API. Nothing is stored at OpenAI: reasoning comes back encrypted, and is sent again with the history. */
export const wire: Wire = {
  connect: ({ url, apiKey }, model, fetch) =>
    createOpenAI({ baseURL: url, apiKey: apiKey ?? "", fetch }).responses(model),

  plainText: ({ type, item_id, delta }: { type: string; item_id: string; delta: string }) =>
    type === "response.output_text.delta" ? { block: item_id, text: delta } : null,

  tune: (call, _model, { params, cacheKey, reasoning }) => ({
    ...call,
    // Strict mode, the API's default, has no optional arguments.
    tools: call.tools?.map((tool) => ({ ...tool, strict: false })),
    providerOptions: {
      openai: {
        store: false,
        promptCacheKey: cacheKey ?? undefined,
        reasoningEffort: reasoning ? params.reasoning_effort : undefined,
        reasoningSummary: reasoning && params.thinking_enabled !== false ? "auto" : undefined,
      },
    },
  }),

  listModels: listOpenAiModels,
};
