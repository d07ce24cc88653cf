import { z } from "zod";
import { definitionEditSchema, groupSchema } from "@/lib/agent-types/definitions";
import { nameSchema, templateEditSchema } from "@/lib/agent-types/templates";
import { AppError } from "@/lib/errors";
import { type GuidanceKind, guidanceFieldsSchema } from "@/lib/guidance";
import type { CatalogueEditor } from "@/server/agent-types/editor";
import type { Services } from "@/server/services";
import { type Operation, operation } from "./operation";

type Route<Input> = Pick<Operation<Input>, "method" | "path" | "summary" | "input">;

const nothing = z.strictObject({});
const doneSchema = z.object({ success: z.literal(true), message: z.string() });
const rename = nameSchema.optional().describe("A new name.");
const listedType = definitionEditSchema.omit({ provider_type: true }).extend({ agent_type: z.string() });

function reading<Input>(
  tag: string,
  route: Omit<Route<Input>, "method">,
  output: z.ZodType,
  read: (input: Input, services: Services) => unknown,
): Operation {
  return operation({
    ...route,
    tag,
    output,
    method: "GET",
    right: "view",
    handle: (input, { services }) => read(input, services),
  });
}

function editing<Input>(
  tag: string,
  route: Route<Input>,
  edit: (input: Input, editor: CatalogueEditor, services: Services) => Promise<void>,
): Operation {
  return operation({
    ...route,
    tag,
    right: "admin",
    output: doneSchema,
    async handle(input, { services }) {
      await edit(input, await services.agentTypes.editor(), services);
      return { success: true, message: "Done. It applies to new sessions." };
    },
  });
}

const TYPES = "Agent types";
const typePath = "/api/agent-definitions/{agent_type}";
const typeName = z.strictObject({ agent_type: nameSchema });

const typeOperations = [
  reading(
    TYPES,
    {
      path: "/api/agent-definitions/config",
      summary: "Every agent type, shipped defaults and edits merged",
      input: nothing,
    },
    z.object({ config: z.looseObject({}), has_config: z.boolean(), problem: z.string().nullable() }),
    (_, { agentTypes }) => ({
      config: { version: "1.0", agents: agentTypes.catalogue().types },
      has_config: true,
      problem: agentTypes.problem(),
    }),
  ),
  ...["/api/agent-definitions", "/api/agent-types"].map((path) =>
    reading(
      TYPES,
      { path, summary: "List the agent types", input: nothing },
      z.object({ agent_types: z.array(listedType) }),
      (_, { agentTypes }) => ({
        agent_types: Object.entries(agentTypes.catalogue().types).map(([agent_type, definition]) => ({
          agent_type,
          ...definition,
        })),
      }),
    ),
  ),
  editing(
    TYPES,
    {
      method: "POST",
      path: "/api/agent-definitions/reload",
      summary: "Read the config files again. A fault keeps the last good configuration.",
      input: nothing,
    },
    (_, __, { agentTypes }) => agentTypes.reload(),
  ),
  editing(
    TYPES,
    {
      method: "POST",
      path: "/api/agent-definitions",
      summary: "Create an agent type",
      input: definitionEditSchema.extend(typeName.shape),
    },
    ({ agent_type, ...edit }, editor) => editor.saveType(agent_type, edit, { create: true }),
  ),
  editing(
    TYPES,
    {
      method: "PUT",
      path: typePath,
      summary: "Change the fields given, creating the type if need be",
      input: definitionEditSchema.extend({ ...typeName.shape, rename }),
    },
    ({ agent_type, rename, ...edit }, editor) => editor.saveType(agent_type, edit, { rename }),
  ),
  editing(
    TYPES,
    { method: "DELETE", path: typePath, summary: "Delete an agent type that nothing uses", input: typeName },
    ({ agent_type }, editor) => editor.deleteType(agent_type),
  ),
  reading(
    TYPES,
    { path: "/api/tools", summary: "The tools that a type can name", input: nothing },
    z.object({ tools: z.array(z.looseObject({ name: z.string() })), groups: z.array(z.string()), total: z.number() }),
    async (_, { agentTypes }) => {
      const tools = await agentTypes.tools();
      return { tools, groups: [...new Set(tools.map((tool) => tool.group_id))], total: tools.length };
    },
  ),
];

const TEMPLATES = "Prompt templates";
const templatePath = "/api/prompt-templates/{name}";
const templateName = z.strictObject({ name: nameSchema });

const templateOperations = [
  reading(
    TEMPLATES,
    { path: "/api/prompt-templates", summary: "List the templates", input: nothing },
    z.object({ templates: z.array(z.string()) }),
    (_, { agentTypes }) => ({
      templates: Object.keys(agentTypes.catalogue().templates),
    }),
  ),
  reading(
    TEMPLATES,
    { path: templatePath, summary: "One template", input: templateName },
    templateEditSchema,
    ({ name }, { agentTypes }) => {
      const template = agentTypes.catalogue().templates[name];
      if (!template) throw new AppError("not_found", `There is no template "${name}".`);
      return template;
    },
  ),
  editing(
    TEMPLATES,
    {
      method: "PUT",
      path: templatePath,
      summary: "Change the fields given, creating the template if need be. sections is the whole list.",
      input: templateEditSchema.extend({ ...templateName.shape, rename }),
    },
    ({ name, rename, ...edit }, editor) => editor.saveTemplate(name, edit, { rename }),
  ),
  editing(
    TEMPLATES,
    { method: "DELETE", path: templatePath, summary: "Delete a template that nothing uses", input: templateName },
    ({ name }, editor) => editor.deleteTemplate(name),
  ),
];

function guidanceOperations(kind: GuidanceKind): Operation[] {
  const tag = "Rules and skills";
  const path = `/api/${kind}s`;
  const id = z.strictObject({ id: nameSchema });
  return [
    reading(
      tag,
      { path: `${path}/groups`, summary: `List the ${kind} groups`, input: nothing },
      z.object({ groups: z.array(groupSchema) }),
      (_, { agentTypes }) => ({ groups: agentTypes.catalogue().groups[kind] }),
    ),
    editing(
      tag,
      { method: "POST", path: `${path}/groups`, summary: `Create a ${kind} group`, input: groupSchema },
      (group, editor) => editor.saveGroup(kind, group, { create: true }),
    ),
    editing(
      tag,
      { method: "PUT", path: `${path}/groups/{id}`, summary: `Write a ${kind} group`, input: groupSchema },
      (group, editor) => editor.saveGroup(kind, group),
    ),
    editing(
      tag,
      { method: "DELETE", path: `${path}/groups/{id}`, summary: `Delete a ${kind} group that nothing uses`, input: id },
      (group, editor) => editor.deleteGroup(kind, group.id),
    ),
    reading(
      tag,
      { path, summary: `List the server's ${kind}s`, input: nothing },
      z.object({ [`${kind}s`]: z.array(z.looseObject({ id: z.string() })) }),
      async (_, { prompts, workspaces }) => ({
        [`${kind}s`]: (await prompts.guidance.list(workspaces.home.id)).filter(
          (entry) => entry.kind === kind && entry.source === "server",
        ),
      }),
    ),
    editing(
      tag,
      { method: "PUT", path: `${path}/{id}`, summary: `Write a ${kind}`, input: id.extend(guidanceFieldsSchema.shape) },
      ({ id: name, ...fields }, _, { prompts }) => prompts.guidance.save(kind, name, fields, { create: false }),
    ),
    editing(
      tag,
      { method: "DELETE", path: `${path}/{id}`, summary: `Delete a ${kind}`, input: id },
      ({ id: name }, _, { prompts }) => prompts.guidance.remove(kind, name),
    ),
  ];
}

export const definitionOperations: Operation[] = [
  ...typeOperations,
  ...templateOperations,
  ...guidanceOperations("skill"),
  ...guidanceOperations("rule"),
];
