import { z } from "zod";
import { router, workspaceProcedure } from "../trpc";

export const previewsRouter = router({
  ports: workspaceProcedure("run").query(({ ctx }) => ctx.runner.listeningPorts()),

  open: workspaceProcedure("run")
    .input(
      z.object({
        port: z.int().min(1).max(65535),
        path: z.string().max(8192).startsWith("/").default("/"),
        ideOrigin: z.url({ protocol: /^https?$/ }).transform((address) => new URL(address).origin),
      }),
    )
    .mutation(({ ctx, input }) => ctx.services.previews.open({ ...input, hold: (cut) => ctx.actor.hold(cut) })),
});
