import { z } from "zod";
import { definitionEditSchema, groupSchema } from "@/lib/agent-types/definitions";
import { nameSchema } from "@/lib/agent-types/templates";
import { AppError } from "@/lib/errors";
import { type GuidanceKind, guidanceFieldsSchema } from "@/lib/guidance";
import { editing, nothing, reading, rename } from "./catalogue";
import type { Operation } from "./operation";

const listedType = definitionEditSchema.omit({ provider_type: true }).extend({ agent_type: z.string() });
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
    {
      method: "PUT",
      path: `${typePath}/visibility`,
      summary: "Change which groups of skills and rules it sees",
      input: definitionEditSchema
        .pick({ visible_skill_group_ids: true, visible_rule_group_ids: true })
        .extend(typeName.shape)
        .refine((given) => Object.keys(given).length > 1, "Give visible_skill_group_ids or visible_rule_group_ids."),
    },
    ({ agent_type, ...edit }, editor, { agentTypes }) => {
      if (!agentTypes.catalogue().types[agent_type])
        throw new AppError("not_found", `There is no agent type "${agent_type}".`);
      return editor.saveType(agent_type, edit);
    },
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
  ...guidanceOperations("skill"),
  ...guidanceOperations("rule"),
];
