import { AppError } from "@/lib/errors";
import { joinFields, listPaths } from "@/lib/git/paths";
import type { GitChange } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import { attemptGit, literal, runGit } from "./run";
import { locate, readRepository } from "./status";

/** Null stands for every change of that kind. */
export type Selection = string[] | null;

function select(changes: GitChange[], selection: Selection): GitChange[] {
  const chosen = new Set(selection);
  return changes.filter(({ path }) => selection === null || chosen.has(path));
}

async function runOnPaths(runner: Runner, args: string[], changes: GitChange[]): Promise<void> {
  if (changes.length === 0) return;
  const paths = changes.flatMap(({ path, from }) => (from === null ? [path] : [path, from]));
  await runGit(runner, [...args, "--pathspec-from-file=-", "--pathspec-file-nul"], {
    stdin: joinFields(paths.map(literal)),
  });
}

async function hasConflictMarkers(runner: Runner, path: string): Promise<boolean> {
  const args = ["grep", "--quiet", "--no-index", "-E", "^(<{7}|>{7}) ", "--", literal(path)];
  return (await attemptGit(runner, args)).code === 0;
}

/** Staging a conflicted file marks it as resolved, so it must be named, and be free of conflict markers. */
export async function stage(runner: Runner, selection: Selection): Promise<void> {
  const { conflicts, unstaged } = await readRepository(runner);
  if (selection === null && conflicts.length === 0) {
    await runGit(runner, ["add", "--all", "--", "."]);
    return;
  }
  const resolved = select(conflicts, selection ?? []);
  for (const { path } of resolved) {
    if (await hasConflictMarkers(runner, path)) {
      throw new AppError("conflict", `${path} still has conflict markers. Remove them and save, then stage it.`);
    }
  }
  // A tracked file inside an ignored folder needs the force. Status never lists a file that is really ignored.
  await runOnPaths(runner, ["add", "--all", "--force"], [...resolved, ...select(unstaged, selection)]);
}

export async function unstage(runner: Runner, selection: Selection): Promise<void> {
  const { staged, conflicts } = await readRepository(runner);
  if (selection === null && conflicts.length === 0) await runGit(runner, ["reset", "--quiet", "--", "."]);
  else await runOnPaths(runner, ["reset", "--quiet"], select(staged, selection));
}

/**
 * Takes files back to their staged state, and keeps what they held in the trash. Only named files are touched, so none
 * is lost that changed after the person confirmed.
 */
export async function discard(runner: Runner, paths: string[]): Promise<void> {
  const changes = select((await readRepository(runner)).unstaged, paths);
  const repositories = changes.filter(({ path }) => path.endsWith("/")).map(({ path }) => path);
  if (repositories.length > 0) {
    throw new AppError("bad_request", `${listPaths(repositories)} is a repository of its own. Delete it under Files.`);
  }
  const isNew = ({ mark }: GitChange): boolean => mark === "untracked" || mark === "added";
  for (const { path } of changes.filter(isNew)) await runner.trash.put(path);
  for (const { path } of changes.filter((change) => !isNew(change))) {
    if ((await runner.files.stat(path).catch(() => null))?.kind === "file")
      await runner.trash.put(path, { copy: true });
  }
  await runOnPaths(
    runner,
    ["restore", "--worktree"],
    changes.filter((change) => !isNew(change)),
  );
}

export interface CommitOptions {
  message: string;
  amend: boolean;
  /** With nothing staged, commit every change. */
  orAll: boolean;
}

/** During a rebase this goes on to its next step. */
export async function commit(runner: Runner, { message, amend, orAll }: CommitOptions): Promise<void> {
  const { operation, staged } = await readRepository(runner);
  if (operation === "rebase") {
    await runGit(runner, ["rebase", "--continue"]);
    return;
  }
  if (!message.trim() && !operation && !amend) throw new AppError("bad_request", "Write a commit message first.");
  if (!operation && (await locate(runner))?.prefix) {
    const outside = await attemptGit(runner, ["diff", "--cached", "--quiet", "--no-relative", "--", ":/", ":!."]);
    if (outside.code === 1) {
      throw new AppError("conflict", "Changes outside this folder are staged too. Commit from the repository's root.");
    }
  }
  if (!operation && !amend && staged.length === 0) {
    if (!orAll) throw new AppError("bad_request", "Stage the changes to commit first.");
    await stage(runner, null);
  }
  const text = message.trim() ? ["--file=-"] : ["--no-edit", ...(operation ? ["--cleanup=strip"] : [])];
  await runGit(runner, ["commit", "--quiet", ...text, ...(amend ? ["--amend"] : [])], { stdin: message });
}

export async function abortOperation(runner: Runner): Promise<void> {
  const { operation } = await readRepository(runner);
  if (operation) await runGit(runner, [operation, "--abort"]);
}
