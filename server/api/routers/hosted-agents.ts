import { z } from "zod";
import { agentIdSchema, agentOptionsSchema, nodePathSchema } from "@/lib/agents/inputs";
import { latest } from "@/lib/latest";
import { authorize } from "@/server/auth/authorize";
import { procedure, router, workspaceProcedure } from "../trpc";

const agent = z.object({ id: agentIdSchema });
const admin = procedure("admin");

export const hostedAgentsRouter = router({
  overview: admin.subscription(({ ctx: { services }, signal }) =>
    latest(services.hostedAgents.overview, services.hostedAgents.onChange, signal),
  ),

  /** Resolves when the install has ended. Its progress and any failure are in the overview. */
  install: admin.input(agent).mutation(({ ctx, input }) => ctx.services.hostedAgents.install(input.id)),

  cancelInstall: admin.input(agent).mutation(({ ctx, input }) => ctx.services.hostedAgents.cancelInstall(input.id)),

  remove: admin.input(agent).mutation(({ ctx, input }) => ctx.services.hostedAgents.remove(input.id)),

  save: admin
    .input(agent.extend({ options: agentOptionsSchema, create: z.boolean().default(false) }))
    .mutation(({ ctx, input }) => ctx.services.hostedAgents.save(input.id, input.options, input.create)),

  setUseProviderKeys: admin
    .input(agent.extend({ use: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.hostedAgents.setUseProviderKeys(input.id, input.use)),

  setNode: admin
    .input(z.object({ path: nodePathSchema }))
    .mutation(({ ctx, input }) => ctx.services.hostedAgents.setNode(input.path)),

  setKeepUploads: admin
    .input(z.object({ keep: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.hostedAgents.setKeepUploads(input.keep)),

  trust: workspaceProcedure("view").query(({ ctx }) => ctx.services.hostedAgents.trust(ctx.workspace.id)),

  setTrust: workspaceProcedure("admin")
    .input(z.object({ trusted: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.hostedAgents.setTrust(ctx.workspace.id, input.trusted)),

  /** Opens a terminal that runs the agent's own sign-in. */
  signIn: workspaceProcedure("run")
    .input(agent)
    .mutation(async ({ ctx, input }) => {
      authorize(ctx.actor, "admin");
      const { hostedAgents, terminals } = ctx.services;
      return terminals.create(ctx.workspace.id, await hostedAgents.signIn(input.id));
    }),
});
