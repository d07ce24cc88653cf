import { useEffect } from "react";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { ancestorsOf } from "@/lib/files";
import type { GitMark, GitStatus, RepositoryStatus } from "@/lib/git/types";

export type { GitMark };

const useStore = create<{ status: GitStatus | null; marks: ReadonlyMap<string, GitMark> }>(() => ({
  status: null,
  marks: new Map(),
}));

let watching: { unsubscribe(): void } | null = null;

/** The server polls for as long as anyone listens, so a hidden page does not. */
function watchWhileVisible(): void {
  if (document.hidden) {
    watching?.unsubscribe();
    watching = null;
    return;
  }
  watching ??= api.git.status.subscribe(
    { workspaceId },
    {
      onData: (status) => useStore.setState({ status, marks: marksOf(status) }),
      onError: ({ message }) => useStore.setState({ status: { state: "failed", message } }),
    },
  );
}

function startWatching(): void {
  document.addEventListener("visibilitychange", watchWhileVisible);
  watchWhileVisible();
}

/** Null until the first answer. */
export function useGitStatus(): GitStatus | null {
  useEffect(startWatching, []);
  return useStore((state) => state.status);
}

export function currentRepository(): RepositoryStatus | null {
  const { status } = useStore.getState();
  return status?.state === "repository" ? status : null;
}

/** The live git status by path. A folder carries the mark of what it holds. Empty outside a repository. */
export function useGitMarks(): ReadonlyMap<string, GitMark> {
  useEffect(startWatching, []);
  return useStore((state) => state.marks);
}

function marksOf(status: GitStatus): Map<string, GitMark> {
  const marks = new Map<string, GitMark>();
  if (status.state !== "repository") return marks;
  for (const { path, mark } of [...status.unstaged, ...status.staged, ...status.conflicts]) {
    const inFolder = mark === "deleted" || mark === "renamed" ? "modified" : mark;
    for (const folder of ancestorsOf(path)) {
      marks.set(folder, mark === "conflict" || (marks.get(folder) ?? inFolder) === inFolder ? inFolder : "modified");
    }
    marks.set(path, mark);
  }
  return marks;
}
