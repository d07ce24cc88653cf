import { z } from "zod";
import { AppError } from "@/lib/errors";
import { modeSchema } from "@/lib/session/inputs";
import { MAX_MESSAGE_CHARS } from "@/lib/session/limits";
import { MAX_PROMPT_CHARS } from "./templates";

const USER_PROMPT_PLACEHOLDER = "{user_prompt}";

/** Process arguments and variables cannot hold a NUL. */
const word = z
  .string()
  .max(100_000)
  .refine((text) => !text.includes("\0"), "must not contain a NUL character");
const variables = z.record(z.string().regex(/^[^=\0]+$/, "is not a valid variable name"), word);

const agentServerSchema = z.strictObject({
  agent_id: z.string().nullish().describe("A backend. The default is claude-code-acp."),
  command: word.nullish(),
  args: z.array(word).nullish().describe("A non-empty list replaces the configured one."),
  env: variables.nullish().describe("Merged by key over the configured variables."),
  metadata: z
    .record(z.string(), z.string())
    .nullish()
    .describe("Merged by key. Reaches the agent as the session's _meta."),
});

const contextServerSchema = z
  .strictObject({
    source: z.enum(["custom", "local", ""]).nullish(),
    enabled: z.boolean().default(true),
    command: word.nullish(),
    args: z.array(word).nullish(),
    env: variables.nullish(),
  })
  .refine(({ enabled, command }) => !enabled || command, {
    path: ["command"],
    error: "An enabled server needs a command.",
  });

const modelProviderSchema = z
  .strictObject({
    id: z.string().min(1).describe("Alone or with default_model, it names a configured provider."),
    name: z.string().nullish(),
    base_url: z.union([z.literal(""), z.url({ protocol: /^https?$/ })], "must be an http or https address").nullish(),
    api_key: word.nullish(),
    default_model: z.string().min(1),
    api_protocol: z.enum(["anthropic", "openai"]).nullish(),
    requires_openai_auth: z.boolean().nullish().describe("True implies api_protocol openai."),
  })
  .refine(({ api_protocol, api_key, base_url }) => !api_protocol || api_key || base_url, {
    path: ["api_protocol"],
    error: "needs api_key or base_url. A configured provider has its own protocol.",
  });

/** What one request may change about the agent that answers it. */
export const overridesSchema = z.strictObject({
  agent_type: z.string().nullish(),
  mode: modeSchema.nullish().describe("The default is ask."),
  system_prompt: z
    .string()
    .max(MAX_PROMPT_CHARS)
    .nullish()
    .describe("Replaces the configured one. Empty means the default."),
  user_prompt: z
    .string()
    .max(MAX_PROMPT_CHARS)
    .refine(
      (text) => !text || text.includes(USER_PROMPT_PLACEHOLDER),
      `must contain ${USER_PROMPT_PLACEHOLDER}, or the prompt would be dropped`,
    )
    .nullish()
    .describe("A template in which each {user_prompt} becomes the prompt."),
  model_provider: modelProviderSchema.nullish(),
  agent_config: z
    .strictObject({
      agent_server: agentServerSchema.nullish(),
      context_servers: z
        .record(
          z.string().regex(/^[\w-]{1,32}$/, "A server's name is 1 to 32 letters, digits, - or _."),
          contextServerSchema,
        )
        .nullish()
        .describe("MCP servers. A non-empty map replaces the configured ones."),
    })
    .nullish(),
});
export type Overrides = z.infer<typeof overridesSchema>;

export function applyUserPrompt(template: string | null, prompt: string): string {
  if (!template) return prompt;
  const pieces = template.split(USER_PROMPT_PLACEHOLDER);
  if ((pieces.length - 2) * prompt.length > MAX_MESSAGE_CHARS)
    throw new AppError("too_large", "user_prompt: repeating the prompt adds more than 1,000,000 characters.");
  return pieces.join(prompt);
}
