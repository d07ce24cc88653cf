import { AppError } from "@/lib/errors";
import { splitFields } from "@/lib/git/paths";
import type { Runner } from "@/server/runner/types";
import { explainFailure } from "./explain";
import { attemptGit, runGit } from "./run";
import { readRepository } from "./status";

/**
 * Stages all of a worktree for the commit that will be merged back, unless files are still in conflict. A merge that
 * is under way is concluded by that commit. Any other operation is refused, with `place` naming the worktree.
 */
export async function stageForMerge(
  worktree: Runner,
  place: string,
): Promise<{ conflicts: string[]; isMerging: boolean }> {
  const { conflicts, operation } = await readRepository(worktree);
  if (operation && operation !== "merge") throw new AppError("conflict", `Finish the ${operation} in ${place} first.`);
  if (conflicts.length === 0) await runGit(worktree, ["add", "--all"]);
  return { conflicts: conflicts.map(({ path }) => path), isMerging: operation === "merge" };
}

/** Resolves to the files in conflict, which stay so in the worktree. `settings` are arguments for git itself. */
export async function mergeCommit(
  worktree: Runner,
  commit: string,
  message: string,
  settings: string[] = [],
): Promise<string[]> {
  const { code, stdout, stderr } = await attemptGit(worktree, [...settings, "merge", "--ff", "-m", message, commit]);
  if (code === 0) return [];
  const paths = splitFields(await runGit(worktree, ["diff", "--name-only", "--relative", "-z", "--diff-filter=U"]));
  if (paths.length === 0) throw explainFailure(`${stdout}\n${stderr}`);
  return paths;
}
