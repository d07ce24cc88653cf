import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { AppError } from "@/lib/errors";

/** The real path of a folder, or an error that says why it is none. */
export async function existingFolder(path: string): Promise<string> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === "ENOENT" ? "does not exist" : `cannot be opened (${error.code})`;
    throw new AppError("not_found", `The folder ${path} ${reason}.`);
  });
  if (!found.isDirectory()) throw new AppError("bad_request", `${path} is a file, not a folder.`);
  return realpath(path);
}

/** The root for a new project: its name, with a number if that exists or is `taken`. */
export function projectRoot(dataDir: string, name: string, taken: string[] = []): string {
  const wanted = join(dataDir, "projects", name);
  let root = wanted;
  for (let copy = 2; existsSync(root) || taken.includes(root); copy++) root = `${wanted}-${copy}`;
  return root;
}

/** Where a workspace's checkpoints, deleted files and copies of uploads are. */
export const stateFolder = (dataDir: string, id: string): string => join(dataDir, "state", id);

/** What a sandbox shows as its home folder. */
export const homeFolder = (dataDir: string, id: string): string => join(dataDir, "homes", id);
