import { z } from "zod";
import { AppError } from "@/lib/errors";
import { applyReplacements, MAX_SEARCH_MATCHES } from "@/lib/search/matches";
import { mergeText } from "@/lib/text/merge";
import { decodeText } from "@/server/documents/codec";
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

/** Makes all of a file's replacements or none. In a file with unsaved typing they join it, and are not saved. */
export async function replaceInFile(
  { workspaces, documents }: Deps<"workspaces" | "documents">,
  workspaceId: string,
  { path, matches }: z.infer<typeof replaceSchema>,
): Promise<{ saved: boolean }> {
  const { files } = workspaces.runner(workspaceId);
  const unsaved = (await documents.unsavedPaths(workspaceId)).includes(await files.resolve(path));
  // The search read the disk, and typing may since have moved the lines that it found.
  const searched = unsaved ? (await decodeText(await files.read(path)))?.text : undefined;
  await documents.editText(workspaceId, path, (live) => {
    const base = searched ?? live;
    const { text, conflicts } = mergeText(base, live, applyReplacements(base, matches));
    if (conflicts.length > 0) throw new AppError("conflict", "A matching line has unsaved changes. Save it first.");
    return text;
  });
  return { saved: !unsaved };
}
