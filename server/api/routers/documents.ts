import { z } from "zod";
import { latest } from "@/lib/latest";
import { ENCODING_IDS } from "@/lib/text/encodings";
import { applyRangeEdits } from "@/lib/text/ranges";
import { watchFile } from "@/server/runner/watch-file";
import { router, workspaceProcedure } from "../trpc";

const MAX_EXCERPT_BYTES = 1024 * 1024;

const path = z.string();
const place = z.int().min(1);
const rangeEdit = z.object({
  range: z.object({ startLineNumber: place, startColumn: place, endLineNumber: place, endColumn: place }),
  text: z.string(),
});

export const documentsRouter = router({
  edit: workspaceProcedure("edit")
    .input(z.object({ path, edits: z.array(rangeEdit) }))
    .mutation(({ ctx, input }) =>
      ctx.services.documents.editText(input.workspaceId, input.path, (text) => applyRangeEdits(text, input.edits)),
    ),

  setEncoding: workspaceProcedure("edit")
    .input(z.object({ path, encoding: z.enum(ENCODING_IDS) }))
    .mutation(({ ctx, input }) => ctx.services.documents.setEncoding(input.workspaceId, input.path, input.encoding)),

  unsaved: workspaceProcedure("view").query(({ ctx, input }) => ctx.services.documents.unsavedPaths(input.workspaceId)),

  /** For a tab that shows no live text, and still has to follow its file. */
  stat: workspaceProcedure("view")
    .input(z.object({ path }))
    .subscription(({ ctx: { runner }, input, signal }) => {
      return latest(
        () => runner.files.stat(input.path),
        (changed) => watchFile(runner, input.path, changed),
        signal,
      );
    }),

  /** Some of a file's bytes, in base64. */
  excerpt: workspaceProcedure("view")
    .input(z.object({ path, offset: z.int().min(0), length: z.int().min(1).max(MAX_EXCERPT_BYTES) }))
    .query(async ({ ctx, input: { path, offset, length } }) =>
      Buffer.from(await ctx.runner.files.read(path, { offset, length })).toString("base64"),
    ),
});
