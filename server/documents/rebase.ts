import { AppError } from "@/lib/errors";
import { mergeText } from "@/lib/text/merge";
import { normalizeEndings, normalizeText } from "./codec";

/** An agent's new text, with whatever changed since it read `base`. */
export function rebase(path: string, base: string, current: string, text: string): string {
  // Some agents bring the BOM along. A text that itself starts with that character, after the BOM, keeps it.
  const normalize = current.startsWith("\ufeff") ? normalizeEndings : normalizeText;
  const merge = mergeText(normalize(base), current, normalize(text));
  const [first] = merge.conflicts;
  if (first) {
    throw new AppError(
      "conflict",
      `Someone else changed ${path} at line ${first.line + 1} since it was read. Read it again, then repeat the edit.`,
    );
  }
  return merge.text;
}
