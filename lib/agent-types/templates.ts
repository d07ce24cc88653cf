import { z } from "zod";

export const MAX_PROMPT_CHARS = 200_000;

/** Fit to be the name of a file or a folder, as that of a rule or a skill becomes. */
export const nameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, "A name is 1 to 64 letters, digits, dots, - or _, with no spaces.");

/** Every field but the name may be left out of an edit, which then keeps the value of the section it lies over. */
export const sectionEditSchema = z.strictObject({
  name: nameSchema,
  content: z.string().max(MAX_PROMPT_CHARS).optional().describe("Markdown with {{placeholders}}."),
  enabled: z.boolean().optional(),
  order: z.number().optional(),
  stacks: z.array(z.string()).optional().describe("Used only where one of these stacks is detected."),
  builtin_only: z.boolean().optional().describe("Left out for hosted agents, which have a prompt of their own."),
});
export type SectionEdit = z.infer<typeof sectionEditSchema>;
export type Section = Required<SectionEdit>;

const sectionsSchema = z
  .array(sectionEditSchema)
  .max(200)
  .refine(
    (sections) => new Set(sections.map(({ name }) => name)).size === sections.length,
    "Two sections have one name.",
  );

export const templateEditSchema = z.strictObject({
  description: z.string().max(1000).optional(),
  extends: nameSchema.nullable().optional().describe("A template whose sections this one's lie over."),
  sections: sectionsSchema.optional(),
  template_variables: z
    .array(
      z.strictObject({
        key: z.string().regex(/^\w+$/, "A key is letters, digits and _."),
        name: z.string().optional(),
        description: z.string().optional(),
        default: z.string().max(MAX_PROMPT_CHARS).default(""),
      }),
    )
    .optional(),
  versions: z
    .record(nameSchema, z.strictObject({ weight: z.number().min(0).default(1), sections: sectionsSchema.default([]) }))
    .optional()
    .describe("Each new session gets one, by weight or by PROMPT_VERSION."),
});
export type TemplateEdit = z.infer<typeof templateEditSchema>;
export type Template = Required<TemplateEdit>;

export const BLANK_TEMPLATE: Template = {
  description: "",
  extends: null,
  sections: [],
  template_variables: [],
  versions: {},
};

/** Sections of one name become one, with the later layer's fields winning. */
export function layerSections(...layers: SectionEdit[][]): SectionEdit[] {
  const merged = new Map<string, SectionEdit>();
  for (const section of layers.flat()) merged.set(section.name, { ...merged.get(section.name), ...section });
  return [...merged.values()];
}

/** A template's sections with those it extends and one version's, in order. The chain must be known to end. */
export function sectionsOf(
  templates: Record<string, Template>,
  name: string,
  version: string | null = null,
): Section[] {
  const chain = chainOf(templates, name);
  const versioned = chain.flatMap(({ versions }) => (version === null ? [] : (versions[version]?.sections ?? [])));
  return layerSections(...chain.map(({ sections }) => sections), versioned)
    .map((section) => ({ content: "", enabled: true, order: 100, stacks: [], builtin_only: false, ...section }))
    .sort((a, b) => a.order - b.order);
}

/** A template and those it extends, the base first. */
export function chainOf(templates: Record<string, Template>, name: string | null): Template[] {
  const template = name === null ? undefined : templates[name];
  return template ? [...chainOf(templates, template.extends), template] : [];
}

/** The values of a template's own variables. */
export function variablesOf(templates: Record<string, Template>, name: string): Record<string, string> {
  const declared = chainOf(templates, name).flatMap(({ template_variables }) => template_variables);
  return Object.fromEntries(declared.map((variable) => [variable.key, variable.default]));
}

export function fitsStacks({ stacks }: Section, detected: string[]): boolean {
  return (
    stacks.length === 0 || stacks.some((name) => detected.some((found) => found.toLowerCase() === name.toLowerCase()))
  );
}

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/** One pass, so a value is never searched for placeholders. An unknown placeholder stays as it is. */
export function fill(text: string, variables: Record<string, string>): string {
  return text.replace(PLACEHOLDER, (whole, key: string) =>
    Object.hasOwn(variables, key) ? (variables[key] ?? "") : whole,
  );
}

/** Joins the enabled sections in order. A section whose placeholders are all empty is left out, with its heading. */
export function renderSections(
  sections: Pick<Section, "content" | "enabled" | "order">[],
  variables: Record<string, string>,
): string {
  const isEmpty = (content: string): boolean => {
    const keys = [...content.matchAll(PLACEHOLDER)].map(([, key = ""]) => key);
    return content === "" || (keys.length > 0 && keys.every((key) => variables[key] === ""));
  };
  return sections
    .filter(({ enabled, content }) => enabled && !isEmpty(content))
    .sort((a, b) => a.order - b.order)
    .map(({ content }) => fill(content, variables))
    .join("\n\n");
}
