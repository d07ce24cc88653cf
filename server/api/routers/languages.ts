import { z } from "zod";
import { latest } from "@/lib/latest";
import { definitionSchema } from "@/server/languages/definitions";
import * as requests from "@/server/languages/requests";
import type { Problem } from "@/server/languages/types";
import { procedure, router, workspaceProcedure } from "../trpc";

const MAX_PROBLEMS = 2000;
const RANK: Record<Problem["severity"], number> = { error: 0, warning: 1, info: 2, hint: 3 };

const serverId = z.object({ id: z.string() });
const position = z.object({ line: z.number().int().min(1), column: z.number().int().min(1) });

/** A call about a file. Adds its `server`, up to date with the live text, and its resolved `path` to the context. */
const fileProcedure = workspaceProcedure("view")
  .input(z.object({ path: z.string() }))
  .use(async ({ ctx, input, next }) => {
    const path = await ctx.runner.files.resolve(input.path);
    return next({ ctx: { path, server: await ctx.services.languages.serverFor(ctx.workspace.id, path) } });
  });

const positionProcedure = fileProcedure
  .input(position)
  .use(({ ctx, input: { line, column }, next }) => next({ ctx: { at: { path: ctx.path, line, column } } }));

export const languagesRouter = router({
  /** The servers and the gravest problems, again after each change. */
  watch: workspaceProcedure("view").subscription(({ ctx, signal }) => {
    const { languages } = ctx.services;
    const read = () => {
      const all = languages
        .problems(ctx.workspace.id, { hints: true })
        .sort((a, b) => RANK[a.severity] - RANK[b.severity]);
      const count = (severity: Problem["severity"]): number =>
        all.filter((problem) => problem.severity === severity).length;
      return {
        servers: languages.statuses(ctx.workspace.id),
        problems: all.slice(0, MAX_PROBLEMS),
        counts: { error: count("error"), warning: count("warning"), info: count("info") },
      };
    };
    return latest(read, languages.onChange, signal);
  }),

  complete: positionProcedure
    .input(z.object({ trigger: z.string().optional(), prefix: z.string().default("") }))
    .query(({ ctx, input }) => requests.complete(ctx.server, ctx.at, input)),

  resolveCompletion: fileProcedure
    .input(z.object({ item: z.looseObject({ label: z.string() }) }))
    .query(({ ctx, input }) => requests.resolveCompletion(ctx.server, input.item)),

  hover: positionProcedure.query(({ ctx }) => requests.hover(ctx.server, ctx.at)),

  signatures: positionProcedure.query(({ ctx }) => requests.signatures(ctx.server, ctx.at)),

  locate: positionProcedure
    .input(z.object({ kind: z.enum(["definition", "references"]) }))
    .query(({ ctx, input }) => requests.locate(ctx.server, input.kind, ctx.at)),

  /** Only works out the edits. */
  rename: positionProcedure
    .input(z.object({ newName: z.string().trim().min(1).max(1000) }))
    .query(({ ctx, input }) => requests.rename(ctx.server, ctx.at, input.newName)),

  format: fileProcedure
    .input(z.object({ options: z.object({ tabSize: z.number().int().min(1).max(32), insertSpaces: z.boolean() }) }))
    .query(({ ctx, input }) => requests.format(ctx.server, ctx.path, input.options)),

  probe: workspaceProcedure("run").mutation(({ ctx }) => ctx.services.languages.probe(ctx.workspace.id)),

  consent: workspaceProcedure("run")
    .input(serverId.extend({ allowed: z.boolean() }))
    .mutation(({ ctx, input }) => ctx.services.languages.consent(ctx.workspace.id, input.id, input.allowed)),

  restart: workspaceProcedure("run")
    .input(serverId)
    .mutation(({ ctx, input }) => ctx.services.languages.restart(ctx.workspace.id, input.id)),

  save: procedure("admin")
    .input(definitionSchema)
    .mutation(({ ctx, input }) => ctx.services.languages.save(input)),

  reset: procedure("admin")
    .input(serverId)
    .mutation(({ ctx, input }) => ctx.services.languages.reset(input.id)),
});
