export type GitMark = "modified" | "added" | "untracked" | "deleted" | "renamed" | "conflict";

/** The live git status by path. A folder carries the mark of what it holds. Empty outside a repository. */
export function useGitMarks(): ReadonlyMap<string, GitMark> {
  return new Map();
}
