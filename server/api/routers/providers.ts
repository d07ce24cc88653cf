import { z } from "zod";
import { defaultModelsSchema, modelFactsSchema, providerInputSchema } from "@/lib/providers/inputs";
import { procedure, router } from "../trpc";

const idInput = z.object({ id: z.string() });

/** Every change may alter which backends are ready, and their models. */
const change = procedure("admin").use(async ({ ctx, next }) => {
  const result = await next();
  if (result.ok) ctx.services.backends.changed();
  return result;
});

export const providersRouter = router({
  overview: procedure("admin").query(({ ctx }) => ctx.services.providers.overview()),
  details: procedure("admin")
    .input(idInput)
    .query(({ ctx, input }) => ctx.services.providers.details(input.id)),
  save: change.input(providerInputSchema).mutation(({ ctx, input }) => ctx.services.providers.save(input)),
  remove: change.input(idInput).mutation(({ ctx, input }) => ctx.services.providers.remove(input.id)),
  refresh: change.input(idInput).mutation(({ ctx, input }) => ctx.services.providers.refresh(input.id)),
  setFacts: change
    .input(z.object({ modelId: z.string(), facts: modelFactsSchema }))
    .mutation(({ ctx, input }) => ctx.services.providers.setFacts(input.modelId, input.facts)),
  setDefaults: change
    .input(defaultModelsSchema)
    .mutation(({ ctx, input }) => ctx.services.providers.setDefaults(input)),
});
