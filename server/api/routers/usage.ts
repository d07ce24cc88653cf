import { z } from "zod";
import { AppError } from "@/lib/errors";
import { budgetTargetSchema, periodSchema, usdSchema } from "@/lib/usage/inputs";
import { procedure, router, workspaceProcedure } from "../trpc";

export const usageRouter = router({
  /** An admin sees everyone's use, and anyone else their own. */
  report: procedure("view")
    .input(periodSchema)
    .query(({ ctx: { services, actor }, input }) =>
      services.usage.report(input, actor.can("admin", null) ? null : actor.id, services.team?.people() ?? []),
    ),

  /** The budgets that bind the caller in a workspace. */
  myBudgets: workspaceProcedure("view").query(({ ctx, input: { workspaceId } }) =>
    ctx.services.usage.budgets({ personId: ctx.actor.id, workspaceId }),
  ),

  /** Every budget, and what one can be set for. */
  budgets: procedure("admin").query(async ({ ctx: { services } }) => ({
    budgets: await services.usage.budgets(null),
    assumedPrice: services.usage.assumedPrice.get(),
    people: services.team?.people().map(({ id, name }) => ({ id, name })) ?? [],
    workspaces: services.workspaces.list().flatMap(({ id, name, parentId }) => (parentId ? [] : { id, name })),
  })),

  setBudget: procedure("admin")
    .input(z.object({ target: budgetTargetSchema, usd: usdSchema.nullable() }))
    .mutation(({ ctx: { services }, input: { target, usd } }) => {
      if (usd !== null && target.scope === "person" && !services.team?.people().some(({ id }) => id === target.id)) {
        throw new AppError("not_found", "There is no such person.");
      }
      return services.usage.setBudget(target, usd);
    }),

  setAssumedPrice: procedure("admin")
    .input(z.object({ usd: usdSchema }))
    .mutation(({ ctx, input }) => ctx.services.usage.assumedPrice.set(input.usd)),
});
