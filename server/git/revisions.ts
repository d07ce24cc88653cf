import type { Runner } from "@/server/runner/types";
import { attemptGit, runGit } from "./run";

export async function revision(runner: Runner, name: string): Promise<string> {
  return (await runGit(runner, ["rev-parse", "--verify", name])).trim();
}

/** The commit that is checked out. Null before the first, and outside a repository. */
export async function headCommit(runner: Runner): Promise<string | null> {
  const { code, stdout } = await attemptGit(runner, ["rev-parse", "--verify", "--quiet", "HEAD"]);
  return code === 0 ? stdout.toString().trim() : null;
}

/** The top of the checkout, which is the workspace's root or above it. */
export async function topFolder(runner: Runner): Promise<string> {
  // Not trimmed, since a folder's name can end in a space.
  return (await runGit(runner, ["rev-parse", "--show-toplevel"])).slice(0, -1);
}
