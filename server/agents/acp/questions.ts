import type {
  CreateElicitationRequest,
  CreateElicitationResponse,
  ElicitationContentValue,
  ElicitationSchema,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { AgentHost } from "@/server/agents/types";

const choicesSchema = z.object({
  enum: z.array(z.string()).nullish(),
  oneOf: z.array(z.object({ const: z.string(), title: z.string() })).nullish(),
  anyOf: z.array(z.object({ const: z.string(), title: z.string() })).nullish(),
});
const fieldSchema = choicesSchema.extend({
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: choicesSchema.nullish(),
});

interface Field extends z.infer<typeof fieldSchema> {
  key: string;
  /** The value behind each label. */
  choices: Map<string, ElicitationContentValue>;
  /** The free-text field that takes an answer which is none of the choices. */
  otherKey?: string;
}

function fieldsOf(schema: ElicitationSchema): Field[] {
  const fields: Field[] = [];
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    const field = fieldSchema.parse(property);
    const { enum: plain, oneOf, anyOf } = field.items ?? field;
    const choices = new Map<string, ElicitationContentValue>([
      ...(plain ?? []).map((value) => [value, value] as const),
      ...(oneOf ?? anyOf ?? []).map((option) => [option.title, option.const] as const),
    ]);
    if (field.type === "boolean") choices.set("Yes", true).set("No", false);
    // Our question card always takes typed text, so a companion field such as `question_0_custom` is folded in.
    const previous = fields.at(-1);
    const isCompanion =
      previous?.choices.size && choices.size === 0 && /^_+(custom|other|note)$/.test(key.slice(previous.key.length));
    if (previous && isCompanion && key.startsWith(previous.key)) previous.otherKey = key;
    else fields.push({ ...field, key, choices });
  }
  return fields;
}

function valuesOf(field: Field, answers: string[]): [string, ElicitationContentValue][] {
  const typed = field.otherKey ? answers.filter((answer) => !field.choices.has(answer)) : [];
  const values = answers
    .filter((answer) => !typed.includes(answer))
    .map((answer) => field.choices.get(answer) ?? answer);
  const entries: [string, ElicitationContentValue][] = [];
  if (field.otherKey && typed.length > 0) entries.push([field.otherKey, typed.join(", ")]);
  const [first] = values;
  if (first === undefined) return entries;
  if (field.type === "array") entries.push([field.key, values.map(String)]);
  else if (field.type !== "number" && field.type !== "integer") entries.push([field.key, first]);
  else if (Number.isFinite(Number(first))) entries.push([field.key, Number(first)]);
  return entries;
}

/** Puts an agent's form to the people in the session, one question for each field. */
export async function answerForm(
  request: CreateElicitationRequest,
  host: AgentHost,
): Promise<CreateElicitationResponse> {
  if (request.mode !== "form") return { action: "decline" };
  const fields = fieldsOf(request.requestedSchema as ElicitationSchema);
  if (fields.length === 0) {
    const answers = await host.ask([{ prompt: request.message, options: ["Yes", "No"], multiple: false }]);
    return answers?.[0]?.[0] === "Yes" ? { action: "accept", content: {} } : { action: "decline" };
  }
  const answers = await host.ask(
    fields.map(({ key, type, title, description, choices }) => ({
      prompt: fields.length === 1 ? request.message : (description ?? title ?? key),
      options: [...choices.keys()],
      multiple: type === "array",
    })),
  );
  if (!answers) return { action: "decline" };
  const content = Object.fromEntries(fields.flatMap((field, index) => valuesOf(field, answers[index] ?? [])));
  return { action: "accept", content };
}
