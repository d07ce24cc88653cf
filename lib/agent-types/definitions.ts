import { z } from "zod";
import { isRecord } from "@/lib/is-record";
import { MAX_PROMPT_CHARS, nameSchema } from "./templates";

const names = z.array(z.string().min(1)).max(1000);

const modelParamsSchema = z.strictObject({
  thinking_enabled: z.boolean().optional(),
  thinking_budget: z.number().int().min(1024).optional(),
  reasoning_effort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  stream_timeout: z
    .number()
    .positive()
    .max(300, "must be at most 300, after which Node itself gives up")
    .optional()
    .describe("Seconds of silence after which a reply counts as stalled."),
});

/** A parameter that is null is not set. */
function withoutNulls(params: Record<string, unknown> | null): unknown {
  return isRecord(params) ? Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null)) : params;
}

/** The fields of an agent type. An edit names only those it changes. */
export const definitionEditSchema = z
  .strictObject({
    description: z.string().max(1000),
    backend: z.string().min(1).nullable().describe("Null leaves the choice to the session."),
    prompt_template: nameSchema,
    system_prompt_template: z.string().max(MAX_PROMPT_CHARS).describe("Text for the template's {{custom_append}}."),
    tools: names.nullable().describe('Null: the communication tools. []: none. ["*"]: all. Otherwise exactly these.'),
    disallowed_tools: names.nullable(),
    model: z
      .string()
      .regex(/^$|^[^:\s]+:\S/, "A model is written provider_id:model_name.")
      .nullable()
      .describe("Empty inherits from the parent session, or takes the session's own."),
    model_params: z.preprocess(withoutNulls, modelParamsSchema.nullable()),
    max_turns: z.number().int().min(1).nullable().describe("Caps the tool rounds of one turn."),
    include_skills: z.boolean(),
    include_rules: z.boolean(),
    visible_skill_group_ids: names.nullable().describe("Null: all groups."),
    visible_rule_group_ids: names.nullable().describe("Null: all groups."),
    copy_main_workspace: z
      .boolean()
      .nullable()
      .describe("As a sub-agent: a copy, an empty folder, or the server's setting."),
    available_for_sub_session: z.boolean(),
    extension_options: z
      .record(z.string(), z.json())
      .nullable()
      .describe("Options by extension. Also usable as {{placeholders}}."),
    provider_type: z.never('provider_type is not supported. Write the model as "provider_id:model_name".'),
  })
  .partial();
export type DefinitionEdit = z.infer<typeof definitionEditSchema>;
export type Definition = Required<Omit<DefinitionEdit, "provider_type">>;

export const DEFINITION_DEFAULTS: Definition = {
  description: "",
  backend: null,
  prompt_template: "subagent",
  system_prompt_template: "",
  tools: null,
  disallowed_tools: null,
  model: null,
  model_params: null,
  max_turns: null,
  include_skills: true,
  include_rules: true,
  visible_skill_group_ids: null,
  visible_rule_group_ids: null,
  copy_main_workspace: null,
  available_for_sub_session: true,
  extension_options: null,
};

export const groupSchema = z.strictObject({
  id: nameSchema,
  name: z.string().max(200).default(""),
  description: z.string().max(1000).default(""),
});
export type Group = z.infer<typeof groupSchema>;
