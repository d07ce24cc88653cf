import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Wire } from "../types";
import { listOpenAiModels } from "./openai-models";

const TEXT_FIELDS = new Set(["content", "reasoning_content", "reasoning"]);

interface Chunk {
  choices: { delta: Record<string, unknown>; finish_reason?: unknown }[];
  usage?: unknown;
  error?: unknown;
}

/** Chat completions. Servers differ in the fields they accept, so none is sent unless it was asked for. */
export const wire: Wire = {
  connect: ({ url, apiKey }, model, fetch) =>
    createOpenAICompatible({
      name: "compatible",
      baseURL: url,
      apiKey: apiKey ?? undefined,
      includeUsage: true,
      fetch,
    }).chatModel(model),

  plainText({ choices: [choice], usage, error }: Chunk) {
    if (!choice || choice.finish_reason != null || usage != null || error !== undefined) return null;
    const [block = "", ...others] = Object.keys(choice.delta).filter(
      (field) => field !== "role" && choice.delta[field],
    );
    return others.length === 0 && TEXT_FIELDS.has(block) ? { block, text: choice.delta[block] } : null;
  },

  tune: (call, _model, { params, reasoning }) =>
    reasoning && params.reasoning_effort
      ? { ...call, providerOptions: { compatible: { reasoningEffort: params.reasoning_effort } } }
      : call,

  listModels: listOpenAiModels,
};
