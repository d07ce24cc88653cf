import { z } from "zod";
import { AppError } from "@/lib/errors";
import { applyReplacements, MAX_SEARCH_MATCHES } from "@/lib/search/matches";
import { applyEdits, editsBetween } from "@/lib/text/edits";
import { digestOf } from "@/server/digest";
import { normalizeEndings } from "@/server/documents/codec";
import type { Deps } from "@/server/services";

const offset = z.number().int().min(0);

export const replaceSchema = z.object({
  path: z.string(),
  /** As the search gave them. */
  matches: z
    .array(
      z.object({
        line: offset.min(1),
        start: offset,
        end: offset,
        before: z.string(),
        text: z.string(),
        after: z.string(),
        replacement: z.string(),
      }),
    )
    .min(1)
    .max(MAX_SEARCH_MATCHES),
});

export const undoSchema = z.object({
  path: z.string(),
  /** Of the text that the replace left, which is the only one that `edits` fit. */
  digest: z.string(),
  edits: z.array(z.object({ start: offset, end: offset, text: z.string() })),
});

export type ReplaceUndo = z.infer<typeof undoSchema>;

/** Makes all of a file's replacements or none. In a file with unsaved typing they join it, and are not saved. */
export async function replaceInFile(
  { workspaces, documents }: Deps<"workspaces" | "documents">,
  workspaceId: string,
  { path, matches }: z.infer<typeof replaceSchema>,
): Promise<{ saved: boolean; undo: ReplaceUndo }> {
  let [before, after] = ["", ""];
  await documents.editText(workspaceId, path, (live) => {
    [before, after] = [live, normalizeEndings(applyReplacements(live, matches))];
    return after;
  });
  const resolved = await workspaces.runner(workspaceId).files.resolve(path);
  return {
    saved: !documents.unsavedTexts(workspaceId).some((unsaved) => unsaved.path === resolved),
    undo: { path, digest: digestOf(after), edits: editsBetween(after, before) },
  };
}

export async function undoReplace(
  { documents }: Deps<"documents">,
  workspaceId: string,
  { path, digest, edits }: ReplaceUndo,
): Promise<void> {
  await documents.editText(workspaceId, path, (live) => {
    if (digestOf(live) !== digest) throw new AppError("conflict", "It has been changed again since the replace.");
    return applyEdits(live, edits);
  });
}
