import { readdir } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";

const MAX_SUGGESTIONS = 50;

/** The absolute path that a person means, with `~` for the home folder. */
export function expandFolder({ env }: Config, typed: string): string {
  const path = env.HOME && /^~(\/|$)/.test(typed) ? env.HOME + typed.slice(1) : typed;
  if (isAbsolute(path)) return path;
  throw new AppError("bad_request", "Give the folder's full path on the server, starting with / or ~.");
}

/** The folders that a partly typed path could go on to, each ending in a slash. `elsewhere` are not on this disk. */
export async function suggestFolders(config: Config, typed: string, elsewhere: string[] = []): Promise<string[]> {
  const parent = typed.slice(0, typed.lastIndexOf("/") + 1);
  if (!/^~?\//.test(parent)) return [];
  const start = typed.slice(parent.length).toLowerCase();
  const folder = expandFolder(config, parent);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = [
    ...entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])),
    ...elsewhere.flatMap((path) => (path.startsWith(folder) ? path.slice(folder.length).split("/", 1) : [])),
  ];
  return [...new Set(names)]
    .filter((name) => name.toLowerCase().startsWith(start) && (start.startsWith(".") || !name.startsWith(".")))
    .map((name) => join(parent, name, "/"))
    .sort()
    .slice(0, MAX_SUGGESTIONS);
}
