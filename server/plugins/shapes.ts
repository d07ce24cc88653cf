import { z } from "zod";

// A plugin is plain JavaScript. What it hands over is checked here, or it would fail later in everyone's turns.

const texts = z.array(z.string());
const callback = z.custom((value) => typeof value === "function", "must be a function");

export const wireFormatSchema = z.enum(["anthropic", "openai", "openai-compatible", "google"]);

export const providerSchema = z.object({
  id: z.string().regex(/^[^\s:]+$/),
  name: z.string(),
  format: callback,
  usualUrl: z.url().nullable(),
  needsKey: z.boolean(),
  variables: z.object({ key: z.string(), baseUrl: z.string() }).optional(),
  models: z.object({ large: z.string(), small: z.string() }).optional(),
  catalogue: z.string().optional(),
  local: z.boolean().optional(),
});

export const stackSchema = z.object({
  name: z.string(),
  files: texts,
  contains: z.string().refine(isPattern, "must be a regular expression").optional(),
  commands: texts,
  conventions: z.string(),
});

export const validatorSchema = z.object({ programs: texts, check: callback });

export function checked<T>(what: string, schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new Error(`${what}: ${z.prettifyError(result.error)}`);
  return result.data;
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
