import { z } from "zod";
import { latest } from "@/lib/latest";
import { MAX_LINKS_PER_LINE } from "@/lib/terminal/file-links";
import { locateFiles } from "@/server/files/locate";
import { terminalSize } from "@/server/terminals/inputs";
import { router, workspaceProcedure } from "../trpc";

const name = z.string().trim().max(200);
const terminal = z.object({ id: z.string() });
const terminalProcedure = workspaceProcedure("run").input(terminal);
const watching = workspaceProcedure("view").input(terminal);

export const terminalsRouter = router({
  list: workspaceProcedure("view").subscription(({ ctx: { services, workspace }, signal }) =>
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
    .mutation(({ ctx, input: { workspaceId, ...options } }) =>
      ctx.services.terminals.create(workspaceId, { ...options, openedBy: ctx.actor.id }),
    ),

  rename: terminalProcedure
    .input(z.object({ name }))
    .mutation(({ ctx, input }) => ctx.services.terminals.get(input.workspaceId, input.id).rename(input.name)),

  lastOutput: watching.query(({ ctx, input }) => ctx.services.terminals.get(input.workspaceId, input.id).lastOutput()),

  /** For each name in the output, the workspace file that it stands for, or null. */
  locate: watching
    .input(z.object({ paths: z.array(z.string().max(4096)).max(MAX_LINKS_PER_LINE) }))
    .query(async ({ ctx, input }) => {
      const folder = await ctx.services.terminals.get(input.workspaceId, input.id).folder();
      return locateFiles(ctx.runner.files, input.paths, [folder, ctx.runner.root]);
    }),

  close: terminalProcedure.mutation(({ ctx, input }) => ctx.services.terminals.close(input.workspaceId, input.id)),
});
