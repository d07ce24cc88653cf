import { type TrackedEnvelope, tracked } from "@trpc/server";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import { latest } from "@/lib/latest";
import type { SessionUpdate } from "@/lib/session/events";
import {
  answerSchema,
  idSchema,
  messageInputSchema,
  messageTextSchema,
  sessionConfigSchema,
} from "@/lib/session/inputs";
import type { Session } from "@/server/sessions/session";
import { type Context, router, sessionProcedure, workspaceProcedure } from "../trpc";

const turnIndex = z.number().int().min(0);
/** Names the first turn to take back, so that a repeated or late request cannot take back another. */
const undoTarget = z.object({ turnId: idSchema });
/** The files to undo although the preview does not call them clean. */
const force = z.array(z.string()).default([]);
/** The session is created if it does not exist yet and `config` is given. */
const newOrExisting = z.object({ sessionId: idSchema, config: sessionConfigSchema.optional() });

export const sessionsRouter = router({
  /** The sessions of a workspace and its worktrees, then each change to them. */
  list: workspaceProcedure("view").subscription(async function* ({ ctx, signal }) {
    for await (const delta of ctx.services.sessions.followList(ctx.workspace.id, signal)) {
      yield delta;
      await ctx.drained();
    }
  }),

  /** Looks in titles, messages and replies. */
  search: workspaceProcedure("view")
    .input(z.object({ query: z.string().min(1).max(1000) }))
    .query(({ ctx, input }) => ctx.services.sessions.search(ctx.workspace.id, input.query)),

  /** A snapshot, then events. After a reconnect, tRPC supplies `lastEventId` and the stream goes on from there. */
  watch: sessionProcedure("watch")
    .input(z.object({ lastEventId: z.coerce.number().nullish() }))
    .subscription(({ ctx, input, signal }) => trackedUpdates(ctx, input.lastEventId ?? null, signal)),

  /** A page of the turns before an index, oldest first. */
  turns: sessionProcedure("watch")
    .input(z.object({ before: turnIndex }))
    .query(({ ctx, input }) => ctx.session.turnsBefore(input.before)),

  /** Starts the agent while the person is still typing. A session made this way is stored with its first message. */
  warm: workspaceProcedure("run")
    .input(newOrExisting)
    .mutation(({ ctx, input }) => ctx.services.sessions.warm(input, ctx.actor.id)),

  /** The slash commands of a session that has no message yet, and so cannot be watched. They come with `warm`. */
  commands: workspaceProcedure("run")
    .input(newOrExisting)
    .subscription(async function* ({ ctx, input, signal }) {
      const { log } = await ctx.services.sessions.openOrCreate(input);
      yield* latest(() => log.state.head.commands, log.onPublish, signal);
    }),

  /** Resolves once the message is stored. It starts a turn, joins the queue or, as `/btw`, the running turn. */
  send: workspaceProcedure("run")
    .input(
      newOrExisting.extend({
        message: messageInputSchema,
        /** A retry: that turn and those after it are undone first. */
        replaces: undoTarget.extend({ force }).optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const session = await ctx.services.sessions.openOrCreate(input);
      await session.send(input.message, ctx.actor, { replaces: input.replaces });
    }),

  stop: sessionProcedure("talk").mutation(({ ctx }) => ctx.session.stop()),

  /** False if someone else answered first, or the turn is over. */
  answer: sessionProcedure("talk")
    .input(z.object({ requestId: z.string(), answer: answerSchema }))
    .mutation(({ ctx: { session, actor }, input }) => {
      // The rule would hold for the whole workspace, and outlast the link.
      if (input.answer.kind === "allow_always" && !actor.can("run", session.head.workspaceId))
        throw new AppError("forbidden", "Only an editor of this workspace can always allow an action. Allow it once.");
      return session.answer(input.requestId, input.answer, actor);
    }),

  /** A new backend or model applies from the next turn, with the context carried over. A new mode applies at once. */
  configure: sessionProcedure("run")
    .input(z.object({ config: sessionConfigSchema.partial() }))
    .mutation(({ ctx, input }) => ctx.session.configure(input.config)),

  /** The effective configuration, with secrets masked. */
  describe: sessionProcedure("view").query(({ ctx }) => ctx.session.describe()),

  queue: router({
    edit: sessionProcedure("run")
      .input(z.object({ id: idSchema, text: messageTextSchema }))
      .mutation(({ ctx, input }) => ctx.session.editQueued(input.id, input.text, ctx.actor)),
    remove: sessionProcedure("run")
      .input(z.object({ ids: z.array(idSchema) }))
      .mutation(({ ctx, input }) => ctx.session.removeQueued(input.ids)),
    /** Stops the running turn and sends this message. The rest follow when its turn ends. */
    sendNow: sessionProcedure("run")
      .input(z.object({ id: idSchema }))
      .mutation(({ ctx, input }) => ctx.session.sendQueuedNow(input.id)),
    resume: sessionProcedure("talk").mutation(({ ctx }) => ctx.session.resumeQueue()),
  }),

  previewUndo: sessionProcedure("view")
    .input(undoTarget)
    .query(({ ctx, input }) => ctx.session.previewUndo(input.turnId)),

  undo: sessionProcedure("run")
    .input(undoTarget.extend({ force }))
    .mutation(({ ctx, input }) => ctx.session.undo(input.turnId, input.force)),

  /** Brings back the next undone turn, or all of them. Returns the files left alone because they changed since. */
  redo: sessionProcedure("run")
    .input(z.object({ all: z.boolean().default(false) }))
    .mutation(({ ctx, input }) => ctx.session.redo(input.all)),

  /** Copies the conversation up to and including a turn into a new session. Files are not touched. */
  fork: sessionProcedure("run")
    .input(z.object({ newSessionId: idSchema, throughIndex: turnIndex, config: sessionConfigSchema.optional() }))
    .mutation(({ ctx, input }) => ctx.services.sessions.fork(ctx.session, input)),

  rename: sessionProcedure("edit")
    .input(z.object({ title: z.string().trim().min(1).max(200) }))
    .mutation(({ ctx, input }) => ctx.session.rename(input.title)),

  archive: sessionProcedure("edit")
    .input(z.object({ archived: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.session.archive(input.archived)),

  delete: sessionProcedure("edit").mutation(({ ctx }) => ctx.services.sessions.delete(ctx.session)),
});

async function* trackedUpdates(
  { session, drained }: Context & { session: Session },
  afterSeq: number | null,
  signal: AbortSignal | undefined,
): AsyncGenerator<TrackedEnvelope<SessionUpdate>> {
  for await (const { seq, update } of session.log.watch(afterSeq, signal)) {
    yield tracked(String(seq), update);
    await drained();
  }
}
