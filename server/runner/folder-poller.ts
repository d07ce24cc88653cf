import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";

const STATS_AT_ONCE = 64;

/** Each entry's identity and version, by name. */
export type FolderSnapshot = Map<string, { inode: number; version: string }>;

export async function snapshotFolder(absolute: string): Promise<FolderSnapshot> {
  const snapshot: FolderSnapshot = new Map();
  const names = await readdir(absolute).catch(() => []);
  const add = async (name: string): Promise<void> => {
    const { ino, size, mtimeMs, ctimeMs } = await lstat(join(absolute, name));
    snapshot.set(name, { inode: ino, version: `${size} ${mtimeMs} ${ctimeMs}` });
  };
  for (let start = 0; start < names.length; start += STATS_AT_ONCE) {
    await Promise.allSettled(names.slice(start, start + STATS_AT_ONCE).map(add));
  }
  return snapshot;
}

/** Each name that differs, with whether the entry itself appeared, vanished or was replaced. */
export function* differences(before: FolderSnapshot, after: FolderSnapshot): Generator<[string, boolean]> {
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [old, now] = [before.get(name), after.get(name)];
    if (old?.inode !== now?.inode) yield [name, true];
    else if (old?.version !== now?.version) yield [name, false];
  }
}
