import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { customAlphabet } from "nanoid";
import { AppError } from "@/lib/errors";
import { listPaths } from "@/lib/git/paths";
import type { MergeBackResult } from "@/lib/git/types";
import { contains as isWithin } from "@/server/runner/confinement";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { Workspace } from "@/server/workspaces/types";
import { worktreeFolder } from "@/server/workspaces/worktree-folder";
import { KEEP_IGNORED_FILES } from "./branches";
import { mergeCommit, stageForMerge } from "./merging";
import { headCommit, revision, topFolder } from "./revisions";
import { attemptGit, runGit } from "./run";
import { locate, readRepository } from "./status";

const shortId = customAlphabet("abcdefghijkmnpqrstuvwxyz23456789", 5);

export function parentOf({ name, parentId }: Workspace): string {
  if (parentId) return parentId;
  throw new AppError("bad_request", `${name} is not a worktree.`);
}

/** A child workspace on a new branch, starting from the parent's last commit. */
export async function addWorktree(
  { config, workspaces }: Deps<"config" | "workspaces">,
  parentId: string,
): Promise<Workspace> {
  const runner = workspaces.runner(parentId);
  const location = await locate(runner);
  if (!location || !(await headCommit(runner))) {
    throw new AppError("bad_request", "A worktree needs a git repository with at least one commit.");
  }
  const id = shortId();
  const folder = join(await realpath(config.dataDir), "worktrees", id);
  const root = join(folder, location.prefix);
  if (!isWithin(folder, root)) throw new AppError("bad_request", "Git named a folder outside the repository.");
  await workspaces.makeFolder(parentId, folder);
  const job = workspaces.borrow(folder, parentId);
  try {
    await runGit(job.runner, ["worktree", "add", "--quiet", "-b", `wheelhouse/${id}`, folder, "HEAD"]);
    await job.runner.exec({ command: "mkdir", args: ["-p", root] });
  } catch (error) {
    await workspaces.deleteFolder(parentId, folder, "if empty").catch(() => {});
    throw error;
  } finally {
    await job.close();
  }
  return workspaces.add({ root, name: `${workspaces.get(parentId).name} (${id})`, parentId });
}

/**
 * Commits the worktree, merges the parent into it, and only then moves the parent forward. Conflicts therefore
 * stay in the worktree, where its agent can resolve them, and the parent is never left half merged.
 */
export async function mergeBack(worktree: Runner, parent: Runner, message: string): Promise<MergeBackResult> {
  const target = await readRepository(parent);
  if (target.operation) throw new AppError("conflict", `Finish the ${target.operation} in the main workspace first.`);
  const { conflicts, isMerging } = await stageForMerge(worktree, "the worktree");
  if (conflicts.length > 0) return { state: "conflicts", paths: conflicts };

  if (isMerging) await runGit(worktree, ["commit", "--quiet", "--no-edit", "--cleanup=strip"]);
  else if ((await attemptGit(worktree, ["diff", "--cached", "--quiet", "--no-relative"])).code !== 0) {
    await runGit(worktree, ["commit", "--quiet", "--file=-"], { stdin: message });
  }
  const base = target.head ?? "";
  if (await contains(parent, await revision(worktree, "HEAD"))) return { state: "nothing" };

  const paths = await mergeCommit(worktree, base, `Merge ${target.branch ?? base}`);
  if (paths.length > 0) return { state: "conflicts", paths };
  await runGit(parent, ["merge", "--ff-only", "--no-autostash", KEEP_IGNORED_FILES, await revision(worktree, "HEAD")]);
  return { state: "merged" };
}

/** Deletes the folder. Uncommitted changes refuse it, and a branch with unmerged commits is kept and returned. */
export async function removeWorktree(
  { config, workspaces }: Deps<"config" | "workspaces">,
  id: string,
): Promise<{ keptBranch: string | null }> {
  const parentId = parentOf(workspaces.get(id));
  const parent = workspaces.runner(parentId);
  const worktree = workspaces.runner(id);
  const { branch, conflicts, staged, unstaged } = await readRepository(worktree);
  const changed = [...new Set([...conflicts, ...staged, ...unstaged].map(({ path }) => path))];
  if (changed.length > 0) {
    throw new AppError("conflict", `The worktree has changes to ${listPaths(changed)}. Merge, commit or discard them.`);
  }
  const merged = await contains(parent, await revision(worktree, "HEAD"));
  if (!merged && !branch) throw new AppError("conflict", "The worktree has commits on no branch. Create one first.");
  const sandboxed = config.team && worktreeFolder(config.dataDir, workspaces.get(id));
  if (sandboxed) {
    // Git cannot delete a folder that is mounted, and would have refused this itself.
    if (/^[^-]/m.test(await runGit(worktree, ["submodule", "status"]))) {
      throw new AppError("conflict", "The worktree has submodules. Run git submodule deinit --all there first.");
    }
    // With its sandbox gone, nothing can swap a folder for a link while the files are deleted.
    await workspaces.remove(id);
    await workspaces.deleteFolder(parentId, sandboxed);
    await runGit(parent, ["worktree", "remove", sandboxed]);
  } else {
    await runGit(parent, ["worktree", "remove", await topFolder(worktree)]);
    await workspaces.remove(id);
  }
  if (!merged) return { keptBranch: branch };
  if (branch?.startsWith("wheelhouse/")) await attemptGit(parent, ["branch", "--delete", branch]);
  return { keptBranch: null };
}

async function contains(runner: Runner, commit: string): Promise<boolean> {
  return (await attemptGit(runner, ["merge-base", "--is-ancestor", commit, "HEAD"])).code === 0;
}
