import { z } from "zod";
import { episodeFieldsSchema, episodeQuerySchema, isSharedGroup } from "@/lib/memory";
import { authorize } from "@/server/auth/authorize";
import { graphitiUrlSchema } from "@/server/memory";
import { procedure, router, workspaceProcedure } from "../trpc";

export const memoryRouter = router({
  search: workspaceProcedure("view")
    .input(episodeQuerySchema)
    .query(async ({ ctx, input: { workspaceId, ...query } }) => ({
      episodes: await ctx.services.memory.search(workspaceId, query),
      types: [...ctx.services.extensions.episodeTypes],
    })),

  /** What is shared reaches every workspace's agents, so only an admin writes it. */
  save: workspaceProcedure("edit")
    .input(z.object({ id: z.string().optional(), fields: episodeFieldsSchema }))
    .mutation(async ({ ctx, input: { workspaceId, id, fields } }) => {
      const { memory } = ctx.services;
      if (isSharedGroup(fields.group_id) || (id && (await memory.isShared(workspaceId, id))))
        authorize(ctx.actor, "admin");
      await (id ? memory.replace(workspaceId, id, fields) : memory.add(workspaceId, fields));
    }),

  remove: workspaceProcedure("edit")
    .input(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input: { workspaceId, id } }) => {
      if (await ctx.services.memory.isShared(workspaceId, id)) authorize(ctx.actor, "admin");
      await ctx.services.memory.remove(workspaceId, id);
    }),

  graphiti: procedure("admin").query(({ ctx }) => ctx.services.memory.graphitiUrl.get()),
  setGraphiti: procedure("admin")
    .input(z.object({ url: graphitiUrlSchema }))
    .mutation(({ ctx, input }) => ctx.services.memory.graphitiUrl.set(input.url)),
});
