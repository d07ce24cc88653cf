import { latest } from "@/lib/latest";
import { procedure, router } from "../trpc";

export const backendsRouter = router({
  list: procedure("view").subscription(({ ctx, signal }) => {
    const { backends } = ctx.services;
    return latest(() => backends.list(ctx.actor.id), backends.onChange, signal);
  }),
});
