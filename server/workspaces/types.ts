import type { PodStatus } from "@/lib/pod-status";
import type { Runner } from "@/server/runner/types";

export interface Workspace {
  id: string;
  name: string;
  root: string;
  /** Set for a worktree: the workspace that it merges back into. */
  parentId: string | null;
}

export interface NewWorkspace {
  root: string;
  name?: string;
  parentId?: string;
  id?: string;
}

/** An empty folder that is no workspace yet. Always call `close`: it deletes the folder, unless it was finished. */
export interface Draft {
  folder: string;
  runner: Runner;
  finish(): Promise<Workspace>;
  close(): Promise<void>;
}

export interface Workspaces extends Pick<Storage, "add" | "draft" | "makeFolder" | "deleteFolder" | "volumes"> {
  /** The folder given at start. */
  readonly home: Workspace;
  list(): Workspace[];
  find(id: string): Workspace | undefined;
  /** An unknown id is refused. */
  get(id: string): Workspace;
  /** Closes its runner and hides it. Its files and sessions stay, and adding the folder again brings it back. */
  remove(id: string): Promise<void>;
  /** Removes one that was just added, with its folder or volume if that is empty. */
  retract(id: string): Promise<void>;
  /** Removes it, and deletes its volume with every file on it. Refused where workspaces are folders of the server. */
  deleteVolume(id: string): Promise<void>;
  runner(id: string): Runner;
  /**
   * A runner for one job that writes to `folder`, an existing folder in the data folder. With `id`, it starts in that
   * workspace and may change it too. Close it before touching the folder: that ends what the job left running.
   */
  borrow(folder: string, id?: string): Pick<Runner, "close"> & { runner: Runner };
}

/** Where workspaces' files are and their processes run: on the server's machine, or on volumes and in pods. */
export interface Storage {
  /** Registers an existing folder, or returns the workspace that it already is. */
  add(folder: NewWorkspace): Promise<Workspace>;
  /** Like `add`, for the folder given at start. It waits for no runner. */
  addHome(root: string): Promise<Workspace>;
  /** It gets this name, with a number if that is taken. */
  draft(name: string): Promise<Draft>;
  /** Makes a new folder below the data folder, for a child of this workspace. One that exists is refused. */
  makeFolder(parentId: string, folder: string): Promise<void>;
  /** Deletes such a folder, by default with all that it holds. */
  deleteFolder(parentId: string, folder: string, only?: "if empty"): Promise<void>;
  open(workspace: Workspace): Runner;
  /** Undefined where the workspace's own runner will do. */
  borrow(folder: string, workspace?: Workspace): Runner | undefined;
  /** Null while workspaces are folders of the server. */
  readonly volumes: Volumes | null;
}

/** A worktree shares its parent's volume and pod. */
export interface Volumes {
  status(id: string): PodStatus;
  onChange(id: string, listener: () => void): () => void;
  /** Resolves once the pod runs. */
  start(id: string): Promise<void>;
  /** Brings the workspace's copy of a folder in the data folder up to date. The copy has the same path. */
  mirror(id: string, folder: string): Promise<void>;
  /** The roots of removed workspaces whose volumes remain. */
  closedRoots(): string[];
  /** Whether the workspace's volume was made by this server's `add`, and holds no file. */
  isUnused(id: string): Promise<boolean>;
  delete(id: string): Promise<void>;
  /** For a server that is stopping: calls that need a pod to start fail at once. */
  stopWaiting(): void;
}
