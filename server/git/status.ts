import { messageOf } from "@/lib/errors";
import { splitFields } from "@/lib/git/paths";
import type { GitChange, GitMark, GitOperation, GitStatus, RepositoryStatus } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import { explainFailure } from "./explain";
import { attemptGit, runGit } from "./run";

/** In each list that a browser receives. */
const MAX_LISTED_CHANGES = 5_000;

const MARKS: Record<string, GitMark> = { A: "added", C: "added", D: "deleted", R: "renamed" };

/** How many space-separated fields come before the path in each kind of `--porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1 };

/** Prints the first of the files by which git remembers an unfinished operation. */
const FIND_OPERATION = `cd "$1" && for name in rebase-merge rebase-apply MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD
do if [ -e "$name" ]; then printf %s "$name"; break; fi; done`;
const OPERATIONS: Record<string, GitOperation> = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export interface Location {
  gitDirectory: string;
  /** The workspace's path inside the repository, empty or ending in a slash. */
  prefix: string;
}

export async function locate(runner: Runner): Promise<Location | null> {
  const { code, stdout, stderr } = await attemptGit(runner, ["rev-parse", "--absolute-git-dir", "--show-prefix"]);
  if (code !== 0 && /not a git repository/.test(stderr)) return null;
  if (code !== 0) throw explainFailure(stderr);
  const [gitDirectory = "", prefix = ""] = stdout.toString().split("\n");
  return { gitDirectory, prefix };
}

/** Every change inside the workspace, with workspace-relative paths. */
export async function readRepository(runner: Runner, location?: Location): Promise<RepositoryStatus> {
  const found = location ?? (await locate(runner));
  if (!found) throw explainFailure("fatal: not a git repository");
  const [output, marker] = await Promise.all([
    runGit(runner, ["status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all", "--", "."]),
    runner.exec({ command: "sh", args: ["-c", FIND_OPERATION, "sh", found.gitDirectory] }),
  ]);
  return { ...parseStatus(output, found.prefix), operation: OPERATIONS[marker.stdout.toString()] ?? null };
}

/** The status as a browser gets it: bounded, and with a failure as a state. */
export async function readStatus(runner: Runner): Promise<GitStatus> {
  try {
    const location = await locate(runner);
    if (!location) return { state: "none" };
    const status = await readRepository(runner, location);
    for (const list of [status.conflicts, status.staged, status.unstaged]) {
      status.omitted += list.splice(MAX_LISTED_CHANGES).length;
    }
    return status;
  } catch (error) {
    return { state: "failed", message: messageOf(error) };
  }
}

function parseStatus(output: string, prefix: string): Omit<RepositoryStatus, "operation"> {
  const headers = new Map<string, string>();
  const conflicts: GitChange[] = [];
  const staged: GitChange[] = [];
  const unstaged: GitChange[] = [];
  const entries = splitFields(output).values();
  for (const entry of entries) {
    const words = entry.split(" ");
    const [kind = "", codes = ""] = words;
    if (kind === "#") {
      headers.set(codes, words.slice(2).join(" "));
      continue;
    }
    const path = words.slice(FIELDS_BEFORE_PATH[kind]).join(" ").slice(prefix.length);
    const from = kind === "2" ? String(entries.next().value).slice(prefix.length) : null;
    const change = (code = "."): GitChange[] =>
      code === "." ? [] : [{ path, from: code === "R" ? from : null, mark: MARKS[code] ?? "modified" }];
    if (kind === "?") unstaged.push({ path, from, mark: "untracked" });
    else if (kind === "u") conflicts.push({ path, from, mark: "conflict" });
    else {
      staged.push(...change(codes[0]));
      unstaged.push(...change(codes[1]));
    }
  }
  const [ahead = 0, behind = 0] = headers.get("branch.ab")?.match(/\d+/g)?.map(Number) ?? [];
  const header = (name: string, none?: string): string | null => {
    const value = headers.get(`branch.${name}`);
    return value === undefined || value === none ? null : value;
  };
  return {
    state: "repository",
    branch: header("head", "(detached)"),
    head: header("oid", "(initial)"),
    // Git names an upstream that is gone, but gives no counts for it.
    upstream: headers.has("branch.ab") ? header("upstream") : null,
    ahead,
    behind,
    conflicts,
    staged,
    unstaged,
    omitted: 0,
  };
}
