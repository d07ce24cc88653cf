import { constants, type Stats } from "node:fs";
import { access, mkdir, open, readFile, rename, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { AppError } from "@/lib/errors";
import { KeyedQueue } from "@/lib/keyed-queue";
import { codeOf, fileError, nullIfMissing } from "./fs-errors";
import type { WithStaging } from "./staging";
import type { WriteOptions } from "./types";

const commits = new KeyedQueue();

/** Runs steps that check a path and then change it one after another, so that none acts on a stale check. */
export function exclusively(absolute: string, step: () => Promise<void>): Promise<void> {
  return commits.add(absolute, step);
}

export async function makeParents(absolute: string, shown: string): Promise<void> {
  await mkdir(dirname(absolute), { recursive: true }).catch((error) => {
    throw codeOf(error) === "EEXIST" ? fileError("ENOTDIR", shown) : error;
  });
}

export async function writeAtomically(
  withStaging: WithStaging,
  absolute: string,
  shown: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
  { expected, mode }: WriteOptions,
): Promise<void> {
  const before = await stat(absolute).catch(nullIfMissing);
  if (before && expected === null) throw fileError("EEXIST", shown);
  if (!before && expected) throw changed(shown);
  if (before?.isDirectory()) throw fileError("EISDIR", shown);
  if (before && !before.isFile()) throw new AppError("bad_request", `"${shown}" is not a regular file.`);
  // A rename would replace a read-only file without complaint.
  if (before && mode === undefined) await access(absolute, constants.W_OK);

  await makeParents(absolute, shown);
  await withStaging(dirname(absolute), async (staging) => {
    await stage(staging, content, before, mode);
    await exclusively(absolute, async () => {
      if (expected !== undefined && !(await holds(absolute, expected))) {
        throw expected ? changed(shown) : fileError("EEXIST", shown);
      }
      await rename(staging, absolute);
    });
  });
}

async function stage(
  staging: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
  before: Stats | null,
  mode = before?.mode,
): Promise<void> {
  const file = await open(staging, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    await writeFile(file, content);
    // Only root may give a file away; for anyone else the new file stays their own.
    if (before) await file.chown(before.uid, before.gid).catch(() => {});
    if (mode !== undefined) await file.chmod(mode & 0o7777);
    await file.datasync();
  } finally {
    await file.close();
  }
}

async function holds(absolute: string, expected: Uint8Array | null): Promise<boolean> {
  const now = await stat(absolute).catch(nullIfMissing);
  if (!now || !expected) return !now && !expected;
  return now.size === expected.length && (await readFile(absolute)).equals(expected);
}

function changed(shown: string): AppError {
  return new AppError("conflict", `"${shown}" has changed on disk.`);
}
