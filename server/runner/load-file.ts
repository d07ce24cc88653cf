import type { FileStat, Files } from "./types";

/** Asked for before the file's size is known. Most source files fit, and a large one wastes little. */
const READ_AHEAD_BYTES = 128 * 1024;

export interface LoadedFile extends FileStat {
  /** Null for a folder, and for a file that is too large. */
  bytes: Uint8Array | null;
}

/** What is at a path, with its bytes, in one round trip to a remote runner. Null if nothing is there. */
export async function loadFile(files: Files, path: string, maxBytes: number): Promise<LoadedFile | null> {
  const start = files.read(path, { offset: 0, length: READ_AHEAD_BYTES }).catch(() => null);
  const [stat, ahead] = await Promise.all([files.stat(path), start]);
  if (!stat) return null;
  if (stat.kind === "folder" || stat.size > maxBytes) return { ...stat, bytes: null };
  // A read that failed is made again, since the file may have come in between, or else for its error.
  return { ...stat, bytes: ahead && ahead.length < READ_AHEAD_BYTES ? ahead : await files.read(path) };
}
