import { z } from "zod";
import { idSchema } from "@/lib/session/inputs";
import { procedure, router } from "../trpc";

const tab = procedure("watch").input(z.object({ tabId: idSchema }));
const place = z.object({
  workspaceId: z.string().max(64).nullable().default(null),
  sessionId: idSchema.nullable().default(null),
  file: z.string().max(4096).nullable().default(null),
  terminalId: idSchema.nullable().default(null),
  typing: z.boolean().default(false),
});

export const presenceRouter = router({
  /** The tab is here until this ends. */
  watch: tab.subscription(async function* ({ ctx, input, signal }) {
    for await (const delta of ctx.services.presence.watch(ctx.actor, input.tabId, signal)) {
      yield delta;
      await ctx.drained();
    }
  }),

  /** Has no effect before `watch` has answered. */
  move: tab
    .input(z.object({ place }))
    .mutation(({ ctx, input }) => ctx.services.presence.move(ctx.actor, input.tabId, input.place)),
});
