import { z } from "zod";
import { DAY_MS } from "@/lib/days";
import { AppError } from "@/lib/errors";
import { messageInputSchema } from "@/lib/session/inputs";
import { RIGHTS, ROLES, SHARE_KINDS } from "@/lib/team";
import type { Team } from "@/server/team";
import { emailSchema, nameSchema, passwordSchema } from "@/server/team/inputs";
import { type Context, procedure, router, sessionProcedure, workspaceProcedure } from "../trpc";

const MAX_DAYS = 365;

const person = z.object({ personId: z.string() });
const role = z.enum(ROLES);

function teamOf({ services }: Context): Team {
  if (!services.team) throw new AppError("unavailable", "This needs a server that was started with --team.");
  return services.team;
}

/** The caller's own account. */
export const accountRouter = router({
  /** A page asks after each reconnect, and loads afresh if they have changed. */
  rights: procedure("watch")
    .input(z.object({ workspaceId: z.string() }))
    .query(({ ctx, input }) => RIGHTS.filter((right) => ctx.actor.can(right, input.workspaceId))),

  overview: procedure("view").query(async ({ ctx }) => {
    const { roster, accounts } = teamOf(ctx);
    const { id } = ctx.actor;
    return { ...roster.get(id), hasPassword: await accounts.hasPassword(id), keys: await accounts.keys(id) };
  }),

  rename: procedure("view")
    .input(z.object({ name: nameSchema }))
    .mutation(({ ctx, input }) => teamOf(ctx).rename(ctx.actor.id, input.name)),

  changePassword: procedure("view")
    .input(z.object({ current: z.string().max(1024), password: passwordSchema }))
    .mutation(({ ctx, input }) => teamOf(ctx).accounts.changePassword(ctx.actor, input.current, input.password)),

  createKey: procedure("view")
    .input(z.object({ name: nameSchema, days: z.int().min(1).max(MAX_DAYS).nullable().default(null) }))
    .mutation(({ ctx, input }) => teamOf(ctx).accounts.createKey(ctx.actor, input.name, input.days)),

  revokeKey: procedure("view")
    .input(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => teamOf(ctx).accounts.revokeKey(ctx.actor, input.id)),
});

export const peopleRouter = router({
  list: procedure("admin").query(async ({ ctx }) => ({
    people: teamOf(ctx).people(),
    invitations: (await teamOf(ctx).invitations.list()).map(({ email, expires_at }) => ({
      email,
      expiresAt: expires_at,
    })),
  })),

  /** Resolves to the token of the link. */
  invite: procedure("admin")
    .input(
      z.object({
        email: emailSchema,
        admin: z.boolean().default(false),
        membership: z.object({ workspaceId: z.string(), role }).nullable().default(null),
      }),
    )
    .mutation(({ ctx, input }) => {
      const { roster, invitations } = teamOf(ctx);
      if (roster.byEmail(input.email)) throw new AppError("conflict", `${input.email} already has an account.`);
      if (input.membership) ctx.services.workspaces.get(input.membership.workspaceId);
      return invitations.create(ctx.actor, input);
    }),

  /** Resolves to the token of a link with which the person sets a new password. */
  resetPassword: procedure("admin")
    .input(person)
    .mutation(({ ctx, input }) => {
      const { roster, invitations } = teamOf(ctx);
      return invitations.create(ctx.actor, { email: roster.get(input.personId).email, admin: false, membership: null });
    }),

  revokeInvitation: procedure("admin")
    .input(z.object({ email: emailSchema }))
    .mutation(({ ctx, input }) => teamOf(ctx).invitations.revoke(ctx.actor, input.email)),

  setAdmin: procedure("admin")
    .input(person.extend({ admin: z.boolean() }))
    .mutation(({ ctx, input }) => teamOf(ctx).setAdmin(ctx.actor, input.personId, input.admin)),

  remove: procedure("admin")
    .input(person)
    .mutation(async ({ ctx, input }) => {
      await teamOf(ctx).remove(ctx.actor, input.personId);
      await ctx.services.providers.ownKeys.remove(input.personId);
    }),
});

export const membersRouter = router({
  /** An owner also gets those who could be added. */
  list: workspaceProcedure("view").query(({ ctx }) => {
    const team = teamOf(ctx);
    return team
      .people()
      .map((someone) => ({ ...someone, role: team.roster.roleOf(someone.id, ctx.workspace.id) }))
      .filter(({ admin, role }) => admin || role || ctx.actor.can("manage", ctx.workspace.id));
  }),

  set: workspaceProcedure("manage")
    .input(person.extend({ role: role.nullable() }))
    .mutation(({ ctx, input }) => teamOf(ctx).setRole(ctx.actor, input.personId, ctx.workspace.id, input.role)),
});

export const sharesRouter = router({
  list: sessionProcedure("run").query(({ ctx, input }) => {
    const { shares, roster } = teamOf(ctx);
    return shares.of(input.sessionId).map((share) => ({
      id: share.id,
      kind: share.kind,
      token: shares.tokenOf(share),
      expiresAt: share.expires_at,
      createdBy: roster.get(share.created_by).name,
    }));
  }),

  create: sessionProcedure("run")
    .input(z.object({ kind: z.enum(SHARE_KINDS), days: z.number().positive().max(MAX_DAYS) }))
    .mutation(async ({ ctx, input: { sessionId, kind, days } }) => {
      const { shares } = teamOf(ctx);
      const { workspaceId } = ctx.session.head;
      const expiresAt = Date.now() + Math.ceil(days * DAY_MS);
      const share = await shares.create(ctx.actor, { workspaceId, sessionId, kind, expiresAt });
      return { id: share.id, token: shares.tokenOf(share) };
    }),

  revoke: sessionProcedure("run")
    .input(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) =>
      teamOf(ctx).shares.revoke(ctx.actor, ({ id, session_id }) => id === input.id && session_id === input.sessionId),
    ),

  /** How someone who takes part by link sends a message. */
  say: sessionProcedure("talk")
    .input(messageInputSchema.pick({ id: true, text: true }))
    .mutation(async ({ ctx, input: { id, text } }) => {
      await ctx.session.send({ id, text, attachments: [], visibility: "visible" }, ctx.actor);
    }),
});
