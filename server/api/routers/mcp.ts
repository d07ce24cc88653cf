import { z } from "zod";
import { stopAll } from "@/lib/emitter";
import { latest } from "@/lib/latest";
import { PROJECT_FILE } from "@/server/mcp/project-servers";
import { serverInputSchema } from "@/server/mcp/stored-servers";
import { watchFile } from "@/server/runner/watch-file";
import { procedure, router, workspaceProcedure } from "../trpc";

const named = z.object({ name: z.string() });

export const mcpRouter = router({
  /** The configured and the offered servers with their state, again after each change. */
  watch: workspaceProcedure("run").subscription(({ ctx, signal }) => {
    const { mcp } = ctx.services;
    const onChange = (listener: () => void): (() => void) =>
      stopAll(mcp.onChange(listener), watchFile(ctx.runner, PROJECT_FILE, listener));
    return latest(() => mcp.overview(ctx.workspace.id), onChange, signal);
  }),

  save: procedure("admin")
    .input(serverInputSchema.extend({ isNew: z.boolean().default(false) }))
    .mutation(({ ctx, input: { isNew, ...server } }) => ctx.services.mcp.save(server, { isNew })),

  remove: procedure("admin")
    .input(named)
    .mutation(({ ctx, input }) => ctx.services.mcp.remove(input.name)),

  consent: workspaceProcedure("run")
    .input(named.extend({ digest: z.string(), enabled: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.mcp.consent(ctx.workspace.id, input)),

  reconnect: workspaceProcedure("run")
    .input(named)
    .mutation(({ ctx, input }) => ctx.services.mcp.reconnect(ctx.workspace.id, input.name)),
});
