import { find, findSchema } from "@/server/search/find";
import { replaceInFile, replaceSchema, undoReplace, undoSchema } from "@/server/search/replace";
import { router, workspaceProcedure } from "../trpc";

export const searchRouter = router({
  /** Matches as they are found, then `done`. */
  find: workspaceProcedure("view")
    .input(findSchema)
    .subscription(async function* ({ ctx, input, signal = new AbortController().signal }) {
      for await (const update of find(ctx.services, ctx.workspace.id, input, signal)) {
        yield update;
        await ctx.drained();
      }
    }),

  replace: workspaceProcedure("edit")
    .input(replaceSchema)
    .mutation(({ ctx, input }) => replaceInFile(ctx.services, ctx.workspace.id, input)),

  undoReplace: workspaceProcedure("edit")
    .input(undoSchema)
    .mutation(({ ctx, input }) => undoReplace(ctx.services, ctx.workspace.id, input)),
});
