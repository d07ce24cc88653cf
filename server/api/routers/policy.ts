import { z } from "zod";
import { modeSchema } from "@/lib/session/inputs";
import { MAX_MESSAGE_CHARS } from "@/lib/session/limits";
import { ruleSchema } from "@/server/policy/rules";
import { securityProfileSchema } from "@/server/policy/security-profile";
import { procedure, router, workspaceProcedure } from "../trpc";

export const policyRouter = router({
  rules: workspaceProcedure("view").query(({ ctx }) => ctx.services.policy.rules(ctx.workspace.id)),

  addRule: workspaceProcedure("run")
    .input(z.object({ rule: ruleSchema }))
    .mutation(({ ctx, input }) => ctx.services.policy.addRule(ctx.workspace.id, input.rule)),

  removeRule: workspaceProcedure("run")
    .input(z.object({ rule: ruleSchema }))
    .mutation(({ ctx, input }) => ctx.services.policy.removeRule(ctx.workspace.id, input.rule)),

  stacks: workspaceProcedure("view").query(({ ctx }) => ctx.services.policy.stacks(ctx.workspace.id)),

  approveStack: workspaceProcedure("run")
    .input(z.object({ name: z.string(), approved: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.policy.approveStack(ctx.workspace.id, input.name, input.approved)),

  /** What each mode would answer. Nothing is run. */
  tryCommand: workspaceProcedure("run")
    .input(z.object({ command: z.string().max(MAX_MESSAGE_CHARS) }))
    .query(({ ctx, input: { command } }) =>
      Promise.all(
        modeSchema.options.map(async (mode) => ({
          mode,
          verdict: await ctx.services.policy.judge(ctx.workspace.id, mode, { type: "execute", command }),
        })),
      ),
    ),

  profile: procedure("admin").query(({ ctx }) => ctx.services.policy.profile()),

  saveProfile: procedure("admin")
    .input(securityProfileSchema)
    .mutation(({ ctx, input }) => ctx.services.policy.saveProfile(input)),
});
