import { z } from "zod";
import { terminalSize } from "@/server/terminals/inputs";
import { latest } from "../latest";
import { router, workspaceProcedure } from "../trpc";

const name = z.string().trim().max(200);
const terminalProcedure = workspaceProcedure("run").input(z.object({ id: z.string() }));

export const terminalsRouter = router({
  list: workspaceProcedure("run").subscription(({ ctx: { services, workspace }, signal }) =>
    latest(
      () => services.terminals.list(workspace.id),
      (listener) => services.terminals.onChange(workspace.id, listener),
      signal,
    ),
  ),

  create: workspaceProcedure("run")
    .input(
      terminalSize
        .extend({
          name: name.min(1),
          cwd: z.string(),
          command: z.string().min(1),
          args: z.array(z.string()),
          env: z.record(z.string(), z.string().nullable()),
        })
        .partial(),
    )
    .mutation(({ ctx, input: { workspaceId, ...options } }) => ctx.services.terminals.create(workspaceId, options)),

  rename: terminalProcedure
    .input(z.object({ name }))
    .mutation(({ ctx, input }) => ctx.services.terminals.get(input.workspaceId, input.id).rename(input.name)),

  lastOutput: terminalProcedure.query(({ ctx, input }) =>
    ctx.services.terminals.get(input.workspaceId, input.id).lastOutput(),
  ),

  close: terminalProcedure.mutation(({ ctx, input }) => ctx.services.terminals.close(input.workspaceId, input.id)),
});
