import { posix } from "node:path";
import type { Runner } from "./types";

/** Calls `listener` when the file may have changed, come or gone. Returns how to stop. */
export function watchFile(runner: Runner, path: string, listener: () => void): () => void {
  const { dir, base } = posix.parse(path);
  return runner.watch(dir, (names) => {
    if (names === null || names.includes(base)) listener();
  });
}
