import { z } from "zod";
import { AppError } from "@/lib/errors";
import { apiKeySchema, defaultModelsSchema, modelFactsSchema, providerInputSchema } from "@/lib/providers/inputs";
import { procedure, router } from "../trpc";

const idInput = z.object({ id: z.string() });

/** Every change may alter which backends are ready, and their models. */
const change = procedure("admin").use(async ({ ctx, next }) => {
  const result = await next();
  if (result.ok) ctx.services.backends.changed();
  return result;
});

/** The caller's own keys. No call names another person, an address, or returns a key. */
const ownKeysRouter = router({
  list: procedure("view").query(({ ctx }) => ctx.services.providers.ownKeys.slots(ctx.actor.id)),
  save: procedure("view")
    .input(z.strictObject({ id: z.string(), apiKey: apiKeySchema.min(1, "Enter a key.") }))
    .mutation(async ({ ctx: { services, actor }, input }) => {
      if (!services.config.team) throw new AppError("bad_request", "Without a team, keys go in Settings → Models.");
      await services.providers.ownKeys.save(actor.id, input.id, input.apiKey);
      services.backends.changed();
    }),
  remove: procedure("view")
    .input(idInput)
    .mutation(async ({ ctx: { services, actor }, input }) => {
      await services.providers.ownKeys.remove(actor.id, input.id);
      services.backends.changed();
    }),
});

export const providersRouter = router({
  ownKeys: ownKeysRouter,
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
