import { isWithin } from "@/lib/files";

/** Where `path` is after the file or folder `from` became `to`, or null if that did not move it. */
export function movedPath(path: string, from: string, to: string): string | null {
  return isWithin(from, path) ? to + path.slice(from.length) : null;
}
