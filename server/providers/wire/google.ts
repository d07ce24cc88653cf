import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { JSONObject } from "@ai-sdk/provider";
import { z } from "zod";
import type { ModelParams, Wire } from "../types";
import { getJson } from "./http";

const listSchema = z.object({
  models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() })),
});

/** Gemini caches a repeated prefix without being asked. */
export const wire: Wire = {
  connect: ({ url, apiKey }, model, fetch) =>
    createGoogleGenerativeAI({ baseURL: `${url}/v1beta`, apiKey: apiKey ?? "", fetch })(model),

  tune: (call, model, { params, reasoning }) =>
    reasoning && /^gemini-(?!1\.|2\.0)/.test(model)
      ? { ...call, providerOptions: { google: { thinkingConfig: thinking(params) } } }
      : call,

  async listModels({ url, apiKey }) {
    const { models } = await getJson(
      `${url}/v1beta/models?pageSize=1000`,
      { "x-goog-api-key": apiKey ?? "" },
      listSchema,
    );
    return models
      .filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
      .map((model) => model.name.replace(/^models\//, ""));
  },
};

/** A level and a budget cannot be sent together. */
function thinking({ thinking_enabled, thinking_budget, reasoning_effort }: ModelParams): JSONObject {
  if (thinking_enabled === false) return { thinkingBudget: 0 };
  return reasoning_effort
    ? { includeThoughts: true, thinkingLevel: reasoning_effort }
    : { includeThoughts: true, thinkingBudget: thinking_budget };
}
