import { z } from "zod";
import { definitionEditSchema, groupSchema } from "@/lib/agent-types/definitions";
import { nameSchema, templateEditSchema } from "@/lib/agent-types/templates";
import { guidanceKindSchema } from "@/lib/guidance";
import { SHIPPED } from "@/server/agent-types/catalogue";
import { groupUsers, templateUsers } from "@/server/agent-types/cross-check";
import { surveyWorkspace } from "@/server/agent-types/survey";
import { versionResults } from "@/server/agent-types/version-results";
import { procedure, router, workspaceProcedure } from "../trpc";

const named = z.object({ name: nameSchema });
const saving = named.extend({ create: z.boolean().default(false), rename: nameSchema.optional() });
const editing = procedure("admin").use(async ({ ctx, next }) =>
  next({ ctx: { editor: await ctx.services.agentTypes.editor() } }),
);

function originOf(shipped: unknown, current: unknown): "shipped" | "edited" | "own" {
  if (!shipped) return "own";
  return JSON.stringify(shipped) === JSON.stringify(current) ? "shipped" : "edited";
}

export const agentTypesRouter = router({
  /** The whole configuration, with where each part comes from and what uses it. */
  overview: procedure("view").query(async ({ ctx }) => {
    const { agentTypes } = ctx.services;
    const catalogue = agentTypes.catalogue();
    return {
      problem: agentTypes.problem(),
      types: await Promise.all(
        Object.entries(catalogue.types).map(async ([name, definition]) => ({
          name,
          definition,
          origin: originOf(SHIPPED.types[name], definition),
          users: await agentTypes.usersOf(name),
        })),
      ),
      templates: Object.entries(catalogue.templates).map(([name, template]) => ({
        name,
        template,
        origin: originOf(SHIPPED.templates[name], template),
        users: templateUsers(catalogue, name),
      })),
      groups: guidanceKindSchema.options.flatMap((kind) =>
        catalogue.groups[kind].map((group) => ({ kind, ...group, users: groupUsers(catalogue, kind, group.id) })),
      ),
    };
  }),
  tools: procedure("view").query(({ ctx }) => ctx.services.agentTypes.tools()),
  /** The stacks and variables that a template is filled with here, for a preview. */
  survey: workspaceProcedure("view").query(({ ctx }) => surveyWorkspace(ctx.services, ctx.workspace.id)),
  versionResults: procedure("admin").query(({ ctx }) => versionResults(ctx.services.db)),
  reload: procedure("admin").mutation(({ ctx }) => ctx.services.agentTypes.reload()),

  saveType: editing
    .input(saving.extend({ edit: definitionEditSchema }))
    .mutation(({ ctx, input }) => ctx.editor.saveType(input.name, input.edit, input)),
  deleteType: editing.input(named).mutation(({ ctx, input }) => ctx.editor.deleteType(input.name)),
  saveTemplate: editing
    .input(saving.extend({ edit: templateEditSchema }))
    .mutation(({ ctx, input }) => ctx.editor.saveTemplate(input.name, input.edit, input)),
  deleteTemplate: editing.input(named).mutation(({ ctx, input }) => ctx.editor.deleteTemplate(input.name)),
  reset: editing
    .input(named.extend({ kind: z.enum(["types", "templates"]) }))
    .mutation(({ ctx, input }) => ctx.editor.reset(input.kind, input.name)),
  saveGroup: editing
    .input(z.object({ kind: guidanceKindSchema, group: groupSchema, create: z.boolean().default(false) }))
    .mutation(({ ctx, input }) => ctx.editor.saveGroup(input.kind, input.group, input)),
  deleteGroup: editing
    .input(z.object({ kind: guidanceKindSchema, id: z.string() }))
    .mutation(({ ctx, input }) => ctx.editor.deleteGroup(input.kind, input.id)),
});
