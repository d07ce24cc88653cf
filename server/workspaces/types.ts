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
  /**
   * A runner for one job that writes to `folder`, an existing folder in the data folder. With `id`, it starts in that
   * workspace and may change it too. Close it before touching the folder: that ends what the job left running.
   */
  borrow(folder: string, id?: string): Pick<Runner, "close"> & { runner: Runner };
}

/** Where runners come from. */
export interface Runners {
  /** Refuses a folder that cannot be a workspace. */
  admit(root: string): void;
  open(workspace: Workspace): Runner;
  /** Absent where a workspace's own runner reaches every folder. */
  borrow?(folder: string, workspace?: Workspace): Runner;
  /** Resolves when no other workspace's processes can see the new one. */
  added(workspace: Workspace): Promise<void>;
}
