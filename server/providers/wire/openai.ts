import { createOpenAI } from "@ai-sdk/openai";
import type { Wire } from "../types";
import { providerFetch } from "./http";
import { listOpenAiModels } from "./openai-models";

/** The Responses API. Nothing is stored at OpenAI: reasoning comes back encrypted, and is sent again with the history. */
export const wire: Wire = {
  connect: ({ url, apiKey }, model) =>
    createOpenAI({ baseURL: url, apiKey: apiKey ?? "", fetch: providerFetch }).responses(model),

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
