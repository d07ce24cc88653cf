import { constants } from "node:fs";
import { cp, lstat, mkdir, open, readdir, rename, rm, rmdir, stat, unlink } from "node:fs/promises";
import { join } from "node:path";
import { AppError } from "@/lib/errors";
import { exclusively, makeParents, writeAtomically } from "./atomic-write";
import { type Confinement, contains } from "./confinement";
import { codeOf, explained, fileError, nullIfMissing } from "./fs-errors";
import { createStaging, isStagingName } from "./staging";
import type { Files, FolderEntry } from "./types";

/** The most that one read returns. Larger files are read in ranges. */
const MAX_READ_BYTES = 256 * 2 ** 20;

/** Leaves no half-made copy behind. The destination must not exist. */
async function copyWhole(source: string, destination: string): Promise<void> {
  try {
    await cp(source, destination, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  } catch (error) {
    await rm(destination, { recursive: true, force: true });
    throw error;
  }
}

/** Moves an entry, across file systems if need be, and never onto another. */
export async function moveEntry(source: string, destination: string, shown: string): Promise<void> {
  const moving = await lstat(source);
  await makeParents(destination, shown);
  await exclusively(destination, async () => {
    const taken = await lstat(destination).catch(nullIfMissing);
    // Where names ignore case, `a` to `A` finds the file itself at the destination.
    const caseOnly = taken?.ino === moving.ino && source.toLowerCase() === destination.toLowerCase();
    if (taken && !caseOnly) throw fileError("EEXIST", shown);
    try {
      await rename(source, destination);
    } catch (error) {
      if (codeOf(error) !== "EXDEV") throw error;
      await copyWhole(source, destination);
      await rm(source, { recursive: true });
    }
  });
}

/** `onEntriesChanged` is called when a file or folder may have appeared or gone. */
export function createFiles(paths: Confinement, stateDir: string, onEntriesChanged: () => void): Files {
  const withStaging = createStaging(join(stateDir, "staging"));
  const changing = (path: string, operation: () => Promise<unknown>): Promise<void> =>
    explained(path, operation).then(onEntriesChanged);

  async function linkKind(absolute: string): Promise<FolderEntry["kind"]> {
    const target = await paths
      .target(absolute)
      .then(stat)
      .catch(() => null);
    return target?.isDirectory() ? "folder" : "file";
  }

  async function ends(from: string, to: string): Promise<[source: string, destination: string]> {
    const [source, destination] = [await paths.entry(from), await paths.entry(to)];
    if (source !== destination && contains(source, destination)) {
      throw new AppError("bad_request", `"${from}" cannot be put inside itself.`);
    }
    return [source, destination];
  }

  return {
    stat: (path) =>
      explained(path, async () => {
        const found = await stat(await paths.target(path)).catch(nullIfMissing);
        const own = found && (await lstat(paths.lexical(path)).catch(nullIfMissing));
        if (!found || !own) return null;
        const kind = found.isDirectory() ? "folder" : "file";
        return { kind, size: found.size, modifiedAt: found.mtimeMs, symlink: own.isSymbolicLink() };
      }),

    list: (folder) =>
      explained(folder, async () => {
        const absolute = await paths.target(folder);
        const entries: FolderEntry[] = [];
        for (const entry of await readdir(absolute, { withFileTypes: true })) {
          const { name } = entry;
          if (isStagingName(name)) continue;
          if (entry.isSymbolicLink()) entries.push({ name, kind: await linkKind(join(absolute, name)), symlink: true });
          else entries.push({ name, kind: entry.isDirectory() ? "folder" : "file", symlink: false });
        }
        return entries;
      }),

    resolve: (path) => explained(path, async () => paths.relative(await paths.target(path))),

    read: (path, range) => explained(path, async () => readBytes(await paths.target(path), path, range)),

    write: (path, bytes, options = {}) =>
      changing(path, async () => writeAtomically(withStaging, await paths.target(path), path, bytes, options)),

    createFolder: (path) => changing(path, async () => mkdir(await paths.target(path), { recursive: true })),

    move: (from, to) => changing(from, async () => moveEntry(...(await ends(from, to)), to)),

    copy: (from, to) =>
      changing(from, async () => {
        const [source, destination] = await ends(from, to);
        await makeParents(destination, to);
        await exclusively(destination, async () => {
          if (await lstat(destination).catch(nullIfMissing)) throw fileError("EEXIST", to);
          await copyWhole(source, destination);
        });
      }),

    remove: (path, options) =>
      changing(path, async () => {
        const absolute = await paths.entry(path);
        if (!(await lstat(absolute)).isDirectory()) return unlink(absolute);
        return options?.recursive ? rm(absolute, { recursive: true }) : rmdir(absolute);
      }),
  };
}

async function readBytes(absolute: string, shown: string, range?: { offset: number; length: number }): Promise<Buffer> {
  // Without O_NONBLOCK, opening a named pipe waits for a writer for ever.
  const file = await open(absolute, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const found = await file.stat();
    if (found.isDirectory()) throw fileError("EISDIR", shown);
    if (!found.isFile()) throw new AppError("bad_request", `"${shown}" is not a regular file.`);
    const offset = range?.offset ?? 0;
    const length = Math.max(0, Math.min(range?.length ?? found.size, found.size - offset));
    if (length > MAX_READ_BYTES) {
      throw new AppError("too_large", `"${shown}" is larger than ${MAX_READ_BYTES / 2 ** 20} MiB.`);
    }
    const bytes = Buffer.alloc(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await file.read(bytes, filled, length - filled, offset + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}
