import type { Definition } from "@/lib/agent-types/definitions";
import type { Template } from "@/lib/agent-types/templates";
import type { GuidanceKind } from "@/lib/guidance";
import { splitModelId } from "@/lib/providers/inputs";
import type { OptionCheck } from "@/server/extensions";
import type { Catalogue } from "./catalogue";

export const INTERNAL_TYPES = ["main", "compressor"];
const INTERNAL_TEMPLATES = ["main", "subagent", "compressor", "title", "plan_mode"];

/** What exists outside the catalogue. */
export interface Known {
  tools: string[];
  /** Each MCP server's tools by their full names, or null if it was not asked or did not answer. */
  mcpServers: Map<string, string[] | null>;
  stacks: string[];
  providers: string[];
  backends: string[];
  /** The groups that rules and skills name, declared or not. */
  groups: Record<GuidanceKind, string[]>;
  /** By key of `extension_options`. */
  optionChecks: Map<string, OptionCheck>;
  /** Why a type cannot run as defined, in phrases. */
  objections(definition: Definition): string[];
}

/** Everything in the catalogue that names something missing, or asks for what cannot be kept to. */
export function problemsOf(catalogue: Catalogue, known: Known): string[] {
  const { types, templates } = catalogue;
  return [
    ...INTERNAL_TYPES.filter((name) => !types[name]).map(
      (name) => `The agent type "${name}" is used by Wheelhouse itself.`,
    ),
    ...INTERNAL_TEMPLATES.filter((name) => !templates[name]).map(
      (name) => `The template "${name}" is used by Wheelhouse itself.`,
    ),
    ...Object.keys(templates).flatMap((name) => templateProblems(catalogue, name)),
    ...Object.entries(templates).flatMap(([name, template]) =>
      unknownStacks(template, known).map((stack) => `Template "${name}": there is no stack "${stack}".`),
    ),
    ...Object.entries(types).flatMap(([name, definition]) =>
      typeProblems(catalogue, definition, known).map((problem) => `Agent type "${name}": ${problem}.`),
    ),
  ];
}

function templateProblems({ templates }: Catalogue, name: string): string[] {
  const seen = new Set<string>();
  for (let next: string | null = name; next !== null; next = templates[next]?.extends ?? null) {
    if (!templates[next]) return [`Template "${name}": there is no template "${next}" to extend.`];
    if (seen.has(next)) return [`Template "${name}": extends goes round in a circle.`];
    seen.add(next);
  }
  return [];
}

function unknownStacks({ sections, versions }: Template, known: Known): string[] {
  return [...sections, ...Object.values(versions).flatMap((version) => version.sections)]
    .flatMap(({ stacks = [] }) => stacks)
    .filter((name) => !known.stacks.some((stack) => stack.toLowerCase() === name.toLowerCase()));
}

/** Whether a name has the form of one of that MCP server's tools. A pattern such as `mcp__docs__*` has not. */
export function isToolOf(server: string, name: string): boolean {
  return name.startsWith(`mcp__${server}__`) && /^[\w-]+$/.test(name) && name !== `mcp__${server}__`;
}

function typeProblems({ templates, groups }: Catalogue, definition: Definition, known: Known): string[] {
  const { tools, disallowed_tools, prompt_template, model, backend } = definition;
  const unknown = (what: string, names: (string | null | undefined)[], exists: (name: string) => boolean): string[] =>
    names.flatMap((name) => (name && !exists(name) ? [`there is no ${what} "${name}"`] : []));
  const isTool = (name: string): boolean =>
    known.tools.includes(name) ||
    [...known.mcpServers].some(([server, offered]) => offered?.includes(name) ?? isToolOf(server, name));
  const isGroup = (kind: GuidanceKind) => (id: string) =>
    known.groups[kind].includes(id) || groups[kind].some((group) => group.id === id);
  const problems = [
    ...(tools?.includes("*") && tools.length > 1 ? ['"*" must be the only entry of tools'] : []),
    ...unknown("tool", [...(tools ?? []).filter((name) => name !== "*"), ...(disallowed_tools ?? [])], isTool),
    ...Object.entries(definition.extension_options ?? {}).flatMap(([key, value]) =>
      (known.optionChecks.get(key)?.(value) ?? []).map(
        ({ path, message }) => `${["extension_options", key, ...path].join(".")}: ${message}`,
      ),
    ),
    ...unknown("template", [prompt_template], (name) => name in templates),
    ...unknown("provider", [model && splitModelId(model)?.providerId], (id) => known.providers.includes(id)),
    ...unknown("backend", [backend], (id) => known.backends.includes(id)),
    ...unknown("skill group", definition.visible_skill_group_ids ?? [], isGroup("skill")),
    ...unknown("rule group", definition.visible_rule_group_ids ?? [], isGroup("rule")),
  ];
  return problems.length > 0 ? problems : known.objections(definition);
}

export function templateUsers({ types, templates }: Catalogue, name: string): string[] {
  return [
    ...(INTERNAL_TEMPLATES.includes(name) ? ["Wheelhouse itself"] : []),
    ...Object.keys(types)
      .filter((type) => types[type]?.prompt_template === name)
      .map((type) => `agent type "${type}"`),
    ...Object.keys(templates)
      .filter((other) => templates[other]?.extends === name)
      .map((other) => `template "${other}"`),
  ];
}

export function groupUsers({ types }: Catalogue, kind: GuidanceKind, id: string): string[] {
  return Object.keys(types)
    .filter((type) => types[type]?.[`visible_${kind}_group_ids`]?.includes(id))
    .map((type) => `agent type "${type}"`);
}
