import { z } from "zod";
import { MAX_UPLOADED_FILES } from "@/lib/files";
import { latest } from "@/lib/latest";
import { liveListing } from "@/server/files/listing";
import { locateFiles } from "@/server/files/locate";
import { PersonFiles } from "@/server/files/person-files";
import { router, workspaceProcedure } from "../trpc";

const path = z.string().max(4096);
const view = workspaceProcedure("view");
const edit = workspaceProcedure("edit").use(({ ctx, next }) =>
  next({ ctx: { files: new PersonFiles(ctx.services, ctx.workspace.id) } }),
);

export const filesRouter = router({
  folder: view.input(z.object({ path })).subscription(async function* ({ ctx, input, signal }) {
    for await (const listing of liveListing(ctx.runner, input.path, signal)) {
      yield listing;
      await ctx.drained();
    }
  }),

  watchFault: view.subscription(({ ctx: { runner }, signal }) =>
    latest(runner.watchFault, runner.onWatchFault, signal),
  ),

  find: view
    .input(
      z.object({
        query: z.string().max(500),
        limit: z.int().min(1).max(1000).default(50),
        folders: z.boolean().optional(),
      }),
    )
    .query(({ ctx, input }) => ctx.runner.findPaths(input.query, input)),

  /** For each path, whether it is a file. */
  exist: view
    .input(z.object({ paths: z.array(path).max(MAX_UPLOADED_FILES) }))
    .query(async ({ ctx, input }) => (await locateFiles(ctx.runner.files, input.paths)).map(Boolean)),

  create: edit
    .input(z.object({ path: path.min(1), kind: z.enum(["file", "folder"]) }))
    .mutation(({ ctx: { files }, input }) =>
      input.kind === "folder" ? files.createFolder(input.path) : files.write(input.path, new Uint8Array(), false),
    ),

  move: edit
    .input(z.object({ from: path, to: path }))
    .mutation(({ ctx, input }) => ctx.files.move(input.from, input.to)),

  copy: edit
    .input(z.object({ from: path, folder: path }))
    .mutation(({ ctx, input }) => ctx.files.copy(input.from, input.folder)),

  remove: edit.input(z.object({ path })).mutation(({ ctx, input }) => ctx.files.remove(input.path)),

  deleted: view.query(({ ctx }) => ctx.runner.trash.list()),

  restore: edit.input(z.object({ id: z.string() })).mutation(({ ctx, input }) => ctx.files.restore(input.id)),

  emptyDeleted: edit.mutation(({ ctx }) => ctx.runner.trash.empty()),
});
