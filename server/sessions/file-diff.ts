import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { FileDiff } from "@/lib/session/types";
import type { TextChange } from "@/server/agents/types";

/** Diffing blocks the server. Past this, the change is shown as one replaced block. */
const DIFF_BUDGET_MS = 100;
const CONTEXT_LINES = 3;

export function diffOf({ oldText, newText }: TextChange): Omit<FileDiff, "path" | "patch"> & { patch: string } {
  const [before, after] = [oldText, newText].map((text) => (text ?? "").replaceAll("\r\n", "\n")) as [string, string];
  const found =
    before && after
      ? structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, timeout: DIFF_BUDGET_MS })
      : null;
  const hunks = found?.hunks ?? [replacement(before, after)];
  const lines = hunks.flatMap((hunk) => hunk.lines);
  return {
    change: oldText === null ? "create" : newText === null ? "delete" : "modify",
    added: lines.filter((line) => line.startsWith("+")).length,
    removed: lines.filter((line) => line.startsWith("-")).length,
    patch: hunks
      .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
      .filter((line) => !line.startsWith("\\"))
      .join("\n"),
  };
}

function replacement(before: string, after: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line)
      : [];
  const removed = marked("-", before);
  const added = marked("+", after);
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}
