import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { confirm } from "@/components/ui/dialog";
import { toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import type { FileMatches, Match } from "@/lib/search/matches";
import type { ReplaceUndo } from "@/server/search/replace";
import { useSearchForm } from "./form";
import { countMatches, refresh, useResults } from "./results";

const FILES_AT_ONCE = 16;

interface Replacing {
  running: boolean;
  /** The files that the last replace left as they were. */
  failures: { path: string; reason: string }[];
  /** What it takes to undo the last replace. */
  undo: ReplaceUndo[];
}

export const useReplacing = create<Replacing>(() => ({ running: false, failures: [], undo: [] }));

useSearchForm.subscribe(() => useReplacing.setState({ failures: [] }));

/** Not while a search runs, since the list may then show an earlier replacement. */
export function useCanReplace(): boolean {
  const replacing = useSearchForm((form) => form.replacing);
  const settled = useResults(({ status, files }) => status === "done" && files.length > 0);
  return !useReplacing(({ running }) => running) && replacing && settled;
}

export function describeCount(files: FileMatches[]): string {
  const matches = countMatches(files).toLocaleString("en");
  if (matches === "1") return t("1 result in 1 file");
  if (files.length === 1) return t("{matches} results in 1 file", { matches });
  return t("{matches} results in {files} files", { matches, files: files.length.toLocaleString("en") });
}

export async function replaceAll(): Promise<void> {
  const { files, truncated } = useResults.getState();
  const agreed = await confirm({
    title: t("Replace {results}?", { results: describeCount(files) }),
    description: truncated
      ? t("Only the listed results are replaced. There are more, so repeat this afterwards.")
      : t("Each becomes what the list shows."),
    action: t("Replace"),
  });
  if (!agreed) return;
  const replaced = await replace(files);
  if (replaced.length > 0) toast.success(t("Replaced {results}", { results: describeCount(replaced) }));
}

/** Sends the matches exactly as they are shown. Resolves with the files that were changed. */
export async function replace(files: FileMatches[]): Promise<FileMatches[]> {
  const undo: ReplaceUndo[] = [];
  const replaced = await changeEach(files, async ({ path, matches }) => {
    const result = await api.search.replace.mutate({ workspaceId, path, matches: matches.filter(hasReplacement) });
    undo.push(result.undo);
    if (!result.saved) toast(t("{path} has unsaved changes, so it was changed in the editor and not saved.", { path }));
  });
  if (undo.length > 0) useReplacing.setState({ undo });
  return replaced;
}

export async function undoReplace(): Promise<void> {
  const { undo } = useReplacing.getState();
  useReplacing.setState({ undo: [] });
  const undone = await changeEach(undo, (file) => api.search.undoReplace.mutate({ workspaceId, ...file }));
  // Those that failed can be tried again, as after a lost connection.
  const done = new Set(undone);
  useReplacing.setState({ undo: undo.filter((file) => !done.has(file)) });
}

/** Resolves with the files for which `change` succeeded, and lists the others as failures. */
async function changeEach<File extends { path: string }>(
  files: File[],
  change: (file: File) => Promise<unknown>,
): Promise<File[]> {
  useReplacing.setState({ running: true, failures: [] });
  const changed: File[] = [];
  const failures: Replacing["failures"] = [];
  const waiting = files.values();

  async function work(): Promise<void> {
    for (const file of waiting) {
      await change(file).then(
        () => changed.push(file),
        (error) => failures.push({ path: file.path, reason: messageOf(error) }),
      );
    }
  }

  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
  refresh();
  useReplacing.setState({ running: false, failures });
  return changed;
}

function hasReplacement(match: Match): match is Required<Match> {
  return match.replacement !== undefined;
}
