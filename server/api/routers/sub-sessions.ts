import { z } from "zod";
import { messageInputSchema, sessionConfigSchema } from "@/lib/session/inputs";
import { MAX_COMPARED, MIN_COMPARED } from "@/lib/session/sub-agents";
import { authorize } from "@/server/auth/authorize";
import { subAgentSettingsSchema } from "@/server/sub-sessions/settings";
import { procedure, router, sessionProcedure, workspaceProcedure } from "../trpc";

export const subSessionsRouter = router({
  settings: procedure("view").query(({ ctx }) => ctx.services.subSessions.settings.get()),

  saveSettings: procedure("admin")
    .input(subAgentSettingsSchema.partial())
    .mutation(({ ctx, input }) => {
      const { settings } = ctx.services.subSessions;
      return settings.set({ ...settings.get(), ...input });
    }),

  /** Gives one prompt to several agents, each in a copy of the workspace. Returns the comparison's id. */
  compare: workspaceProcedure("run")
    .input(
      z.object({
        message: messageInputSchema.pick({ text: true, attachments: true }),
        configs: z.array(sessionConfigSchema).min(MIN_COMPARED).max(MAX_COMPARED),
      }),
    )
    .mutation(({ ctx: { services, workspace, actor }, input }) =>
      services.subSessions.comparisons.start(workspace.id, input.message, input.configs, actor),
    ),

  /** The diff, time and last words of a session that works in a copy. */
  work: sessionProcedure("view").query(({ ctx }) => ctx.services.subSessions.comparisons.workOf(ctx.session)),

  /** Merges a session's copy back, and discards the sessions that it was compared with. */
  keep: sessionProcedure("run").mutation(({ ctx: { services, session, actor } }) => {
    const { folders, comparisons } = services.subSessions;
    authorize(actor, "run", folders.sourceOf(session.head.workspaceId));
    return comparisons.keep(session);
  }),

  /** Discards every session of the comparison that this one is part of, with its copy. */
  discardComparison: sessionProcedure("run").mutation(({ ctx }) =>
    ctx.services.subSessions.comparisons.discardAll(ctx.session),
  ),
});
