import { isAbsolute, join } from "node:path";
import type { Files } from "@/server/runner/types";

/** For each path, the workspace file that it names from the first of `folders` that has one, or null. */
export function locateFiles(files: Files, paths: string[], folders = [""]): Promise<(string | null)[]> {
  async function locate(path: string): Promise<string | null> {
    for (const folder of folders) {
      const candidate = isAbsolute(path) ? path : join(folder, path);
      const found = await files.stat(candidate).catch(() => null);
      if (found?.kind === "file") return files.resolve(candidate);
    }
    return null;
  }
  return Promise.all(paths.map(locate));
}
