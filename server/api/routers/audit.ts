import { z } from "zod";
import { auditFilterSchema } from "@/lib/audit";
import { procedure, router } from "../trpc";

export const auditRouter = router({
  /** Newest first, with the names of the workspaces that are still open. */
  page: procedure("admin")
    .input(auditFilterSchema.extend({ before: z.string().max(64).optional() }))
    .query(async ({ ctx: { services }, input }) => ({
      ...(await services.audit.page(input, input.before)),
      workspaces: Object.fromEntries(services.workspaces.list().map(({ id, name }) => [id, name])),
    })),
});
