import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Wire } from "../types";
import { providerFetch } from "./http";
import { listOpenAiModels } from "./openai-models";

/** Chat completions. Servers differ in the fields they accept, so none is sent unless it was asked for. */
export const wire: Wire = {
  connect: ({ url, apiKey }, model) =>
    createOpenAICompatible({
      name: "compatible",
      baseURL: url,
      apiKey: apiKey ?? undefined,
      includeUsage: true,
      fetch: providerFetch,
    }).chatModel(model),

  tune: (call, _model, { params, reasoning }) =>
    reasoning && params.reasoning_effort
      ? { ...call, providerOptions: { compatible: { reasoningEffort: params.reasoning_effort } } }
      : call,

  listModels: listOpenAiModels,
};
