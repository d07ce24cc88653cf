import { z } from "zod";
import { latest } from "@/lib/latest";
import {
  createBranch,
  deleteBranch,
  fetchRemotes,
  listBranches,
  pull,
  push,
  switchBranch,
} from "@/server/git/branches";
import { abortOperation, commit, discard, stage, unstage } from "@/server/git/changes";
import { readBaseText, readDiff } from "@/server/git/contents";
import { committingAs } from "@/server/git/identity";
import { runGit } from "@/server/git/run";
import { router, workspaceProcedure } from "../trpc";

const path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, "cannot hold a NUL character");
/** Null stands for every change. */
const selection = z.object({ paths: z.array(path).nullable() });
const branch = z.object({ name: z.string().trim().min(1).max(250) });
export const commitMessage = z.string().max(100_000);

const ANY = { writes: "any" } as const;

/** Whatever can run a hook or a filter needs the right to run. */
const acting = workspaceProcedure("run").use(({ ctx, next }) =>
  next({ ctx: { git: ctx.services.git, id: ctx.workspace.id } }),
);

export const gitRouter = router({
  status: workspaceProcedure("view").subscription(({ ctx, signal }) => {
    const status = ctx.services.git.status(ctx.workspace.id);
    return latest(
      () => status.read(),
      (listener) => status.subscribe(listener),
      signal,
    );
  }),
  refresh: workspaceProcedure("view").mutation(({ ctx }) => ctx.services.git.status(ctx.workspace.id).refresh()),

  baseText: workspaceProcedure("view")
    .input(z.object({ path }))
    .query(({ ctx, input }) => readBaseText(ctx.runner, input.path)),
  diff: workspaceProcedure("view")
    .input(z.object({ path, from: path.nullable().default(null), area: z.enum(["staged", "unstaged", "conflicts"]) }))
    .query(({ ctx, input }) => readDiff(ctx.runner, input.area, input.path, input.from)),
  branches: workspaceProcedure("view").query(({ ctx }) => listBranches(ctx.runner)),

  init: acting.mutation(({ ctx }) => ctx.git.change(ctx.id, async (runner) => void (await runGit(runner, ["init"])))),
  stage: acting
    .input(selection)
    .mutation(({ ctx, input }) => ctx.git.change(ctx.id, (runner) => stage(runner, input.paths))),
  unstage: acting
    .input(selection)
    .mutation(({ ctx, input }) => ctx.git.change(ctx.id, (runner) => unstage(runner, input.paths))),
  discard: acting
    .input(z.object({ paths: z.array(path) }))
    .mutation(({ ctx, input: { paths } }) =>
      ctx.git.change(ctx.id, (runner) => discard(runner, paths), { writes: paths }),
    ),
  commit: acting
    .input(z.object({ message: commitMessage, amend: z.boolean().default(false), orAll: z.boolean().default(false) }))
    .mutation(({ ctx, input }) =>
      ctx.git.change(ctx.id, (runner) => commit(committingAs(ctx.services, ctx.actor.id, runner), input), ANY),
    ),
  abort: acting.mutation(({ ctx }) => ctx.git.change(ctx.id, abortOperation, ANY)),

  createBranch: acting
    .input(branch)
    .mutation(({ ctx, input }) => ctx.git.change(ctx.id, (runner) => createBranch(runner, input.name))),
  switchBranch: acting
    .input(branch.extend({ remote: z.boolean().default(false) }))
    .mutation(({ ctx, input }) =>
      ctx.git.change(ctx.id, (runner) => switchBranch(runner, input.name, input.remote), ANY),
    ),
  deleteBranch: acting
    .input(branch)
    .mutation(({ ctx, input }) => ctx.git.change(ctx.id, (runner) => deleteBranch(runner, input.name))),

  fetch: acting.mutation(({ ctx }) => ctx.git.change(ctx.id, fetchRemotes)),
  pull: acting.mutation(({ ctx }) =>
    ctx.git.change(ctx.id, (runner) => pull(committingAs(ctx.services, ctx.actor.id, runner)), ANY),
  ),
  push: acting.mutation(({ ctx }) => ctx.git.change(ctx.id, push)),
});
