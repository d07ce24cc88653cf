import { z } from "zod";
import { procedure, router } from "../trpc";

const named = z.object({ name: z.string() });

export const pluginsRouter = router({
  list: procedure("admin").query(({ ctx }) => ctx.services.plugins.list()),
  configure: procedure("admin")
    .input(
      named.extend({
        enabled: z.boolean(),
        settings: z.record(z.string().max(100), z.string().max(10_000)).optional(),
      }),
    )
    .mutation(({ ctx, input }) => ctx.services.plugins.configure(input.name, input)),
  install: procedure("admin")
    .input(z.object({ spec: z.string().trim().min(1).max(500) }))
    .mutation(({ ctx, input }) => ctx.services.plugins.install(input.spec)),
  uninstall: procedure("admin")
    .input(named)
    .mutation(({ ctx, input }) => ctx.services.plugins.uninstall(input.name)),
});
