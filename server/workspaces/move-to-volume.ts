import { existsSync } from "node:fs";
import { AppError } from "@/lib/errors";
import { copyToPod } from "@/server/runner/kubernetes/copy";
import { SANDBOX_HOME } from "@/server/runner/sandbox/system";
import type { Runner } from "@/server/runner/types";
import { homeFolder, stateFolder } from "./folders";
import type { Workspace } from "./types";
import { worktreeFolder } from "./worktree-folder";

interface Move {
  dataDir: string;
  workspace: Pick<Workspace, "id" | "root">;
  /** The server's workspaces. Its children go along, and the others are left out if they lie inside it. */
  all: Workspace[];
  /** More folders to leave out. */
  guarded: string[];
}

/** Refuses early, so that no empty volume stands in for a folder that was left on another machine. */
export function requireFolder(root: string): void {
  if (existsSync(root)) return;
  throw new AppError(
    "not_found",
    `This workspace has no volume yet, and the server has no folder ${root} to fill one from. Put the folder there, then retry.`,
  );
}

/** Copies all that the server holds of a workspace to its new volume. The originals are only read. */
export async function moveToVolume(runner: Runner, { dataDir, workspace, all, guarded }: Move): Promise<void> {
  const { id, root } = workspace;
  const children = all.filter(({ parentId }) => parentId === id);
  await copyToPod(runner, root, root, [...guarded, ...all.map((other) => other.root)]);
  const beside = [
    ...children.map((child) => worktreeFolder(dataDir, child) ?? child.root),
    ...[workspace, ...children].map((each) => stateFolder(dataDir, each.id)),
  ];
  for (const folder of beside.filter((path) => existsSync(path))) await copyToPod(runner, folder, folder);
  // They come to share one home, in which the workspace's own files win.
  const homes = [...children, workspace].map((each) => homeFolder(dataDir, each.id));
  for (const home of homes.filter((path) => existsSync(path))) await copyToPod(runner, home, SANDBOX_HOME);
}
