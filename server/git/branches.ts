import { AppError } from "@/lib/errors";
import type { Branch } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import { attemptGit, runGit } from "./run";
import { readRepository } from "./status";

/** Git would otherwise replace an ignored file, such as `.env`, with another branch's without a word. */
export const KEEP_IGNORED_FILES = "--no-overwrite-ignore";

/** Most recently committed to first. A remote branch is left out when a local one has its name. */
export async function listBranches(runner: Runner): Promise<Branch[]> {
  const format = "--format=%(HEAD)%00%(refname)%00%(symref)%00%(contents:subject)";
  const output = await runGit(runner, ["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"]);
  const branches = output.split("\n").flatMap((line): Branch[] => {
    const [head, ref, symbolic, subject = ""] = line.split("\0");
    if (!ref || symbolic) return [];
    const name = ref.replace(/^refs\/\w+\//, "");
    return [{ name, remote: ref.startsWith("refs/remotes/"), current: head === "*", subject }];
  });
  const local = branches.filter(({ remote }) => !remote);
  const names = new Set(local.map(({ name }) => name));
  return [...local, ...branches.filter(({ name, remote }) => remote && !names.has(name.slice(name.indexOf("/") + 1)))];
}

async function checkName(runner: Runner, name: string): Promise<void> {
  const { code } = await attemptGit(runner, ["check-ref-format", `refs/heads/${name}`]);
  if (code === 0 && !name.startsWith("-")) return;
  const rule = "It cannot start with a dash, or hold spaces, two dots or any of ~ ^ : ? * [ \\.";
  throw new AppError("bad_request", `"${name}" is not a valid branch name. ${rule}`);
}

export async function createBranch(runner: Runner, name: string): Promise<void> {
  await checkName(runner, name);
  await runGit(runner, ["switch", "--create", name]);
}

/** A remote branch gets a local one that tracks it. */
export async function switchBranch(runner: Runner, name: string, remote: boolean): Promise<void> {
  await checkName(runner, name);
  await runGit(runner, ["switch", KEEP_IGNORED_FILES, remote ? "--track" : "--no-guess", name]);
}

/** Refuses a branch whose commits would be lost. */
export async function deleteBranch(runner: Runner, name: string): Promise<void> {
  await checkName(runner, name);
  await runGit(runner, ["branch", "--delete", name]);
}

export async function fetchRemotes(runner: Runner): Promise<void> {
  await chooseRemote(runner);
  await runGit(runner, ["fetch", "--all"]);
}

/** Follows the user's `pull.rebase` and `pull.ff`. With neither set, git refuses diverged branches, so we merge. */
export async function pull(runner: Runner): Promise<void> {
  const choice = await attemptGit(runner, ["config", "--get-regexp", "^pull\\.(rebase|ff)$"]);
  await runGit(runner, [...(choice.code === 0 ? [] : ["-c", "pull.rebase=false"]), "pull", "--no-edit"]);
}

/** Publishes a branch that has no upstream yet. */
export async function push(runner: Runner): Promise<void> {
  const { branch, upstream, head } = await readRepository(runner);
  if (!head) throw new AppError("bad_request", "There is nothing to push before the first commit.");
  if (!branch) throw new AppError("bad_request", "No branch is checked out. Create one, then push.");
  await runGit(runner, upstream ? ["push"] : ["push", "--set-upstream", "--", await chooseRemote(runner), "HEAD"]);
}

async function chooseRemote(runner: Runner): Promise<string> {
  const remotes = (await runGit(runner, ["remote"])).split("\n");
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  if (remote) return remote;
  throw new AppError(
    "bad_request",
    "This repository has no remote. In a terminal, run git remote add origin <address>.",
  );
}
