import { z } from "zod";
import { planSchema } from "@/lib/automation/schema";
import { latest } from "@/lib/latest";
import { router, workspaceProcedure } from "../trpc";

const one = z.object({ id: z.string() });
const oneRun = z.object({ runId: z.string() });
const text = z.string().trim().max(100_000).default("");

export const automationsRouter = router({
  list: workspaceProcedure("view").subscription(({ ctx: { services, workspace }, signal }) =>
    latest(() => services.automations.list(workspace.id), services.automations.onChange, signal),
  ),
  history: workspaceProcedure("view")
    .input(one)
    .subscription(({ ctx: { services }, input, signal }) =>
      latest(() => services.automations.history(input.workspaceId, input.id), services.automations.onChange, signal),
    ),
  run: workspaceProcedure("view")
    .input(oneRun)
    .subscription(({ ctx: { services }, input, signal }) =>
      latest(() => services.automations.run(input.workspaceId, input.runId), services.automations.onChange, signal),
    ),

  save: workspaceProcedure("run")
    .input(z.object({ id: z.string().optional(), plan: planSchema }))
    .mutation(({ ctx, input }) => ctx.services.automations.save(input.workspaceId, input.id, input.plan, ctx.actor)),
  remove: workspaceProcedure("run")
    .input(one)
    .mutation(({ ctx, input }) => ctx.services.automations.remove(input.workspaceId, input.id)),
  runNow: workspaceProcedure("run")
    .input(one.extend({ input: text }))
    .mutation(({ ctx, input }) => ctx.services.automations.runNow(input.workspaceId, input.id, input.input, ctx.actor)),
  cancel: workspaceProcedure("run")
    .input(oneRun)
    .mutation(({ ctx, input }) => ctx.services.automations.execution(input.workspaceId, input.runId).cancel()),
  decide: workspaceProcedure("run")
    .input(oneRun.extend({ nodeId: z.string(), approved: z.boolean(), comment: text }))
    .mutation(({ ctx, input }) =>
      ctx.services.automations.execution(input.workspaceId, input.runId).decide(input.nodeId, input, ctx.actor),
    ),
});
