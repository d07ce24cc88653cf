import { splitFields } from "@/lib/git/paths";
import type { CopyChanges } from "@/lib/session/sub-agents";
import type { FileDiff } from "@/lib/session/types";
import { explainFailure } from "@/server/git/explain";
import { revision } from "@/server/git/revisions";
import { GIT_ENV, GIT_TIMEOUT_MS, literal, runGit } from "@/server/git/run";
import type { Runner } from "@/server/runner/types";

const MAX_SHOWN_FILES = 50;
const MAX_SHOWN_LINES = 5000;
const MAX_PATCH_CHARS = 200_000;
const CHANGES: Record<string, FileDiff["change"]> = { A: "create", D: "delete" };

/** For commits that never reach a person's branch, and so need neither their name, their key nor their hooks. */
export const PRIVATE_COMMIT = [
  "user.name=Wheelhouse",
  "user.email=wheelhouse@localhost",
  "commit.gpgSign=false",
  "core.hooksPath=/dev/null",
  "merge.verifySignatures=false",
].flatMap((setting) => ["-c", setting]);

/** It works on a copy of the index, so what the person has staged stays as it is. */
const WRITE_TREE = `set -e
folder=$(git rev-parse --absolute-git-dir)
export GIT_INDEX_FILE="$folder/wheelhouse-index-$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
if [ -f "$folder/index" ]; then cp -p "$folder/index" "$GIT_INDEX_FILE"; fi
git -c core.safecrlf=false add --all
git write-tree`;

const APPLY = `set -e
cd "$(git rev-parse --show-toplevel)"
git diff-tree -r -p --binary "$1" "$2" | git apply --whitespace=nowarn`;

async function runScript(runner: Runner, script: string, ...args: string[]): Promise<string> {
  const signal = AbortSignal.timeout(GIT_TIMEOUT_MS);
  const result = await runner.exec({ command: "sh", args: ["-c", script, "sh", ...args], env: GIT_ENV, signal });
  if (result.code !== 0) throw explainFailure(result.stderr);
  return result.stdout.toString().trim();
}

/** The tree of the files as they are on disk, untracked ones included and ignored ones left out. */
export function workingTree(runner: Runner): Promise<string> {
  return runScript(runner, WRITE_TREE);
}

/** A commit of the files on disk that follows `parent`, or `parent` itself if it has the same. No branch moves. */
export async function snapshot(runner: Runner, parent: string): Promise<string> {
  const tree = await workingTree(runner);
  if (tree === (await revision(runner, `${parent}^{tree}`))) return revision(runner, parent);
  const message = "Uncommitted work in the folder that this is a copy of";
  return (await runGit(runner, [...PRIVATE_COMMIT, "commit-tree", tree, "-p", parent, "-m", message])).trim();
}

/** Makes the change between two commits on disk, all of it or none. */
export async function applyChange(runner: Runner, from: string, to: string): Promise<void> {
  await runScript(runner, APPLY, from, to);
}

export async function changesBetween(runner: Runner, from: string, to: string): Promise<CopyChanges> {
  const diff = (...args: string[]): Promise<string> =>
    runGit(runner, ["diff-tree", "-r", "--relative", "--no-renames", from, to, ...args]);
  const [counts, statuses] = await Promise.all([diff("--numstat", "-z"), diff("--name-status", "-z")]);
  const letters = splitFields(statuses);
  const changed = splitFields(counts).map((line, at) => {
    const [added, removed] = line.split("\t", 2).map((count) => Number(count) || 0);
    const change = CHANGES[letters[2 * at] ?? ""] ?? "modify";
    return { path: letters[2 * at + 1] ?? "", change, added: added ?? 0, removed: removed ?? 0 };
  });
  const files: FileDiff[] = [];
  for (const file of changed.slice(0, MAX_SHOWN_FILES)) {
    const lines = file.added + file.removed;
    const whole = lines > 0 && lines <= MAX_SHOWN_LINES ? await diff("-p", "--", literal(file.path)) : "";
    const text = whole.length > MAX_PATCH_CHARS ? "" : whole.slice(whole.indexOf("\n@@") + 1);
    files.push({ ...file, patch: { text, size: text.length, blob: null } });
  }
  const sum = (key: "added" | "removed"): number => changed.reduce((total, file) => total + file[key], 0);
  return { files, total: changed.length, added: sum("added"), removed: sum("removed") };
}
