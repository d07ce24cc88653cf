import type { Runner } from "@/server/runner/types";

export interface Workspace {
  id: string;
  name: string;
  root: string;
  /** Set for a worktree: the workspace that it merges back into. */
  parentId: string | null;
}

export interface Workspaces {
  /** The folder given at start. */
  readonly home: Workspace;
  list(): Workspace[];
  /** An unknown id is refused. */
  get(id: string): Workspace;
  /** Registers an existing folder, or returns the workspace that it already is. */
  add(folder: { root: string; name?: string; parentId?: string; id?: string }): Promise<Workspace>;
  /** Closes its runner and hides it. Its files and sessions stay, and adding the folder again brings it back. */
  remove(id: string): Promise<void>;
  runner(id: string): Runner;
}
