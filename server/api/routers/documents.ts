import { z } from "zod";
import { ENCODING_IDS } from "@/lib/text/encodings";
import { applyRangeEdits } from "@/lib/text/ranges";
import { router, workspaceProcedure } from "../trpc";

const path = z.string();
const place = z.int().min(1);
const rangeEdit = z.object({
  range: z.object({ startLineNumber: place, startColumn: place, endLineNumber: place, endColumn: place }),
  text: z.string(),
});

export const documentsRouter = router({
  read: workspaceProcedure("view")
    .input(z.object({ path }))
    .query(({ ctx, input }) => ctx.services.documents.readText(input.workspaceId, input.path)),

  edit: workspaceProcedure("edit")
    .input(z.object({ path, edits: z.array(rangeEdit) }))
    .mutation(({ ctx, input }) =>
      ctx.services.documents.editText(input.workspaceId, input.path, (text) => applyRangeEdits(text, input.edits)),
    ),

  setEncoding: workspaceProcedure("edit")
    .input(z.object({ path, encoding: z.enum(ENCODING_IDS) }))
    .mutation(({ ctx, input }) => ctx.services.documents.setEncoding(input.workspaceId, input.path, input.encoding)),

  unsaved: workspaceProcedure("view").query(({ ctx, input }) => ctx.services.documents.unsavedPaths(input.workspaceId)),

  /** The size, and some of the bytes, of a file that cannot be opened as text. */
  excerpt: workspaceProcedure("view")
    .input(
      z.object({
        path,
        offset: z.int().min(0),
        length: z
          .int()
          .min(1)
          .max(1024 * 1024),
      }),
    )
    .query(async ({ ctx, input: { path, offset, length } }) => {
      const bytes = await ctx.runner.files.read(path, { offset, length });
      const stat = await ctx.runner.files.stat(path);
      return { size: stat?.size ?? 0, base64: Buffer.from(bytes).toString("base64") };
    }),
});
