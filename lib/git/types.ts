export type GitMark = "modified" | "added" | "untracked" | "deleted" | "renamed" | "conflict";

export interface GitChange {
  path: string;
  /** The earlier path of a renamed file. */
  from: string | null;
  mark: GitMark;
}

export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert";

export interface RepositoryStatus {
  state: "repository";
  /** Null when no branch is checked out. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  upstream: string | null;
  ahead: number;
  behind: number;
  /** What git has begun and not finished. */
  operation: GitOperation | null;
  conflicts: GitChange[];
  staged: GitChange[];
  unstaged: GitChange[];
  /** How many changes the lists leave out, because they are full. */
  omitted: number;
}

export type GitStatus = RepositoryStatus | { state: "none" } | { state: "failed"; message: string };

export interface Branch {
  name: string;
  remote: boolean;
  current: boolean;
  /** Of its last commit. */
  subject: string;
}

/** The two sides of a diff. Null stands for no file. */
export type TextPair =
  { kind: "text"; original: string | null; modified: string | null } | { kind: "binary" | "too_large" };

export type CloneUpdate = { type: "progress"; step: string; percent: number } | { type: "done"; workspaceId: string };

export type MergeBackResult = { state: "merged" | "nothing" } | { state: "conflicts"; paths: string[] };
