import { z } from "zod";
import { nameSchema } from "@/lib/agent-types/templates";
import { guidanceFieldsSchema, guidanceKindSchema } from "@/lib/guidance";
import { procedure, router, workspaceProcedure } from "../trpc";

const target = z.object({ kind: guidanceKindSchema, id: nameSchema });

export const guidanceRouter = router({
  list: workspaceProcedure("view").query(({ ctx }) => ctx.services.prompts.guidance.list(ctx.workspace.id)),

  /** Writes into the data folder. A workspace's own rules and skills are edited as files. */
  save: procedure("admin")
    .input(target.extend({ fields: guidanceFieldsSchema, create: z.boolean().default(false) }))
    .mutation(({ ctx, input }) => ctx.services.prompts.guidance.save(input.kind, input.id, input.fields, input)),

  remove: procedure("admin")
    .input(target)
    .mutation(({ ctx, input }) => ctx.services.prompts.guidance.remove(input.kind, input.id)),
});
