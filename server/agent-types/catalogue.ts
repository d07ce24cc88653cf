import { z } from "zod";
import shippedAgents from "@/config/agents_config.json";
import shippedPrompts from "@/config/prompts_config.json";
import {
  DEFINITION_DEFAULTS,
  type Definition,
  type DefinitionEdit,
  definitionEditSchema,
  type Group,
  groupSchema,
} from "@/lib/agent-types/definitions";
import {
  BLANK_TEMPLATE,
  layerSections,
  nameSchema,
  type SectionEdit,
  type Template,
  type TemplateEdit,
  templateEditSchema,
} from "@/lib/agent-types/templates";
import type { GuidanceKind } from "@/lib/guidance";

const header = { version: z.literal("1.0").optional(), description: z.string().optional() };
const groupsFile = z.strictObject({ ...header, groups: z.array(groupSchema).default([]) });

/** An installation's edits, by file. Null removes a shipped entry. */
export const editsSchema = z.object({
  "agents_config.json": z.strictObject({
    ...header,
    agents: z.record(nameSchema, definitionEditSchema.nullable()).default({}),
  }),
  "prompts_config.json": z.strictObject({
    ...header,
    agents: z.record(nameSchema, templateEditSchema.nullable()).default({}),
  }),
  "skills_config.json": groupsFile,
  "rules_config.json": groupsFile,
});
export type Edits = z.infer<typeof editsSchema>;
export type ConfigFile = keyof Edits;

export const GROUP_FILES = { skill: "skills_config.json", rule: "rules_config.json" } as const;

export const NO_EDITS: Edits = {
  "agents_config.json": { agents: {} },
  "prompts_config.json": { agents: {} },
  "skills_config.json": { groups: [] },
  "rules_config.json": { groups: [] },
};

/** The shipped defaults with the edits laid over them. */
export interface Catalogue {
  types: Record<string, Definition>;
  templates: Record<string, Template>;
  groups: Record<GuidanceKind, Group[]>;
}

const DEFAULT_GROUP: Group = { id: "default", name: "Default", description: "Whatever names no group." };

export function buildCatalogue(edits: Edits): Catalogue {
  const groups = (kind: GuidanceKind): Group[] => [
    ...new Map([DEFAULT_GROUP, ...edits[GROUP_FILES[kind]].groups].map((group) => [group.id, group])).values(),
  ];
  return {
    types: layer(
      shippedAgents.agents as Record<string, DefinitionEdit>,
      edits["agents_config.json"].agents,
      DEFINITION_DEFAULTS,
      (under, over) => ({ ...under, ...over }),
    ),
    templates: layer(
      shippedPrompts.agents as Record<string, TemplateEdit>,
      edits["prompts_config.json"].agents,
      BLANK_TEMPLATE,
      (under, over) => ({
        ...under,
        ...over,
        sections: layerSections(under.sections, over.sections ?? []),
      }),
    ),
    groups: { skill: groups("skill"), rule: groups("rule") },
  };
}

export const SHIPPED: Catalogue = buildCatalogue(NO_EDITS);

/** The result has no prototype, since names such as `constructor` come from users. */
function layer<Edit, Whole>(
  shipped: Record<string, Edit>,
  edits: Record<string, Edit | null>,
  blank: Whole,
  merge: (under: Whole, over: Edit) => Whole,
): Record<string, Whole> {
  const result: Record<string, Whole> = Object.create(null);
  for (const [name, edit] of [...Object.entries(shipped), ...Object.entries(edits)]) {
    if (edit === null) delete result[name];
    else result[name] = merge(result[name] ?? blank, edit);
  }
  return result;
}

/** Only what differs is stored, so that an upgrade's better defaults still arrive. */
export function changedFields<T extends object>(base: Partial<T>, next: T): Partial<T> {
  const differs = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(base[key as keyof T]);
  return Object.fromEntries(Object.entries(next).filter(differs)) as Partial<T>;
}

/** The edit that turns the shipped template of this name, if any, into `next`. */
export function templateEdit(name: string, { sections, ...next }: Template): TemplateEdit {
  const base = SHIPPED.templates[name] ?? BLANK_TEMPLATE;
  const edited = sections.flatMap((section): SectionEdit[] => {
    const under = base.sections.find((candidate) => candidate.name === section.name);
    const changed = changedFields(under ?? {}, section);
    return Object.keys(changed).length > 0 ? [{ name: section.name, ...changed }] : [];
  });
  // A shipped section cannot be taken out, only switched off.
  const dropped = base.sections.filter((under) => !sections.some((section) => section.name === under.name));
  return {
    ...changedFields(base, next),
    sections: [...edited, ...dropped.map((section) => ({ name: section.name, enabled: false }))],
  };
}

export function withEdit(template: Template | undefined, edit: TemplateEdit): Template {
  return { ...(template ?? BLANK_TEMPLATE), ...edit };
}
