import { z } from "zod";
import { stopAll } from "@/lib/emitter";
import { latest } from "@/lib/latest";
import type { Right } from "@/server/auth/authorize";
import { MAX_LISTED_FILES } from "@/server/checkpoints/review";
import { watchFile } from "@/server/runner/watch-file";
import { router, sessionProcedure, workspaceProcedure } from "../trpc";

const targets = z
  .array(z.object({ path: z.string(), revision: z.string(), hunkId: z.string().optional() }))
  .max(MAX_LISTED_FILES);

/** A call about one turn's changes, or without `turnId` the whole session's. */
function scoped(right: Right) {
  return sessionProcedure(right)
    .input(z.object({ turnId: z.string().optional() }))
    .use(({ ctx, input: { sessionId, turnId }, next }) => {
      const scope = { workspaceId: ctx.session.head.workspaceId, sessionId, turnId };
      return next({ ctx: { scope, review: ctx.services.checkpoints.review } });
    });
}

export const reviewRouter = router({
  /** Yields whenever a list of changes may be out of date, or with `path`, that file's diff. */
  changes: workspaceProcedure("view")
    .input(z.object({ path: z.string().optional() }))
    .subscription(({ ctx: { services, workspace, runner }, input: { path }, signal }) => {
      const onChange = (notify: () => void): (() => void) => {
        const notifyIfHere = (workspaceId: string): void => void (workspaceId === workspace.id && notify());
        return stopAll(
          services.checkpoints.onChange(notifyIfHere),
          path
            ? watchFile(runner, path, notify)
            : services.documents.onPersonWrite((write) => notifyIfHere(write.workspaceId)),
        );
      };
      return latest(() => null, onChange, signal);
    }),

  list: scoped("view").query(({ ctx }) => ctx.review.list(ctx.scope)),

  diff: scoped("view")
    .input(z.object({ path: z.string() }))
    .query(({ ctx, input }) => ctx.review.diff(ctx.scope, input.path)),

  keep: scoped("edit")
    .input(z.object({ targets, kept: z.boolean().default(true) }))
    .mutation(({ ctx, input }) => ctx.review.keep(ctx.scope, input.targets, input.kept)),

  /** Returns the number that `restore` takes. */
  revert: scoped("edit")
    .input(z.object({ targets }))
    .mutation(({ ctx, input }) => ctx.review.revert(ctx.scope, input.targets)),

  restore: scoped("edit")
    .input(z.object({ revert: z.number() }))
    .mutation(({ ctx, input }) => ctx.review.restore(ctx.scope.workspaceId, input.revert)),
});
