import { join, relative } from "node:path";
import type { Workspace } from "./types";

/** The folder that git checked a worktree out into, which is its root or above. `dataDir` holds no symlinks. */
export function worktreeFolder(dataDir: string, { root, parentId }: Workspace): string | null {
  const [first, name] = relative(dataDir, root).split("/");
  return parentId && first === "worktrees" && name ? join(dataDir, first, name) : null;
}
