import { AppError, messageOf } from "@/lib/errors";
import { ancestorsOf, parentOf } from "@/lib/files";
import type { PersonWrite } from "@/server/documents/types";
import type { Runner } from "@/server/runner/types";
import { Blobs, withContents } from "./blobs";
import type { UndoStep } from "./records";
import type { Snapshot } from "./snapshots";
import type { Vault } from "./vault";
import { EXECUTABLE_MODE, FILE_MODE, SYMLINK_MODE, sameVersion, type Version } from "./versions";

/** More deletions than this are generated files, which would bury everything else in the trash. */
export const MAX_TRASHED_FILES = 200;

export type ReportWrite = (write: Omit<PersonWrite, "workspaceId">) => void;

/** What the paths hold now, stored so that it can be brought back. A file that cannot be stored is left out. */
export async function presentVersions(vault: Vault, now: Snapshot, paths: string[]): Promise<Map<string, Version>> {
  const { git, runner, limits } = vault;
  const captured = await git.versions(now.tree, paths);
  const present = new Map<string, Version>();
  for (const path of paths) {
    const version = captured.get(path);
    const stat = version || (await isBehindLink(runner, path)) ? null : await runner.files.stat(path).catch(() => null);
    if (version || stat?.kind !== "file") present.set(path, version ?? null);
    else if (!stat.symlink && stat.size <= limits.fileBytes) {
      // Snapshots miss a file that came back under a name that is ignored by now.
      const bytes = await runner.files.read(path).catch(() => null);
      if (bytes) present.set(path, { mode: FILE_MODE, id: await new Blobs(git).add(bytes) });
    }
  }
  return present;
}

/** The folder at the path, or the file or link above it, that keeps a file from being created there. */
export async function obstacleTo(runner: Runner, path: string): Promise<string | null> {
  for (const folder of ancestorsOf(path)) {
    const stat = await runner.files.stat(folder).catch(() => ({ kind: "file", symlink: true }));
    if (!stat) return null;
    if (stat.symlink || stat.kind === "file") return folder;
  }
  return (await runner.files.stat(path).catch(() => null))?.kind === "folder" ? path : null;
}

async function isBehindLink(runner: Runner, path: string): Promise<boolean> {
  return ((await obstacleTo(runner, path)) ?? path) !== path;
}

/**
 * Turns each file from `before` into `after`, and returns the paths that something stood in the way of.
 * If a file no longer holds `before`, or cannot be written, the others are put back and this fails.
 * Deleted files go to the trash: one may have been another program's, and redo ends with the next message.
 */
export async function writeVersions(vault: Vault, steps: UndoStep[], report: ReportWrite): Promise<string[]> {
  const changes = steps.filter(({ before, after }) => !sameVersion(before, after));
  // Deletions go first, since a file may take the place of a folder.
  const deletions = changes.filter(({ after }) => !after);
  const ordered = [...deletions, ...changes.filter(({ after }) => after)];
  const done: UndoStep[] = [];
  const blocked: string[] = [];
  try {
    for await (const [step, blobs] of withContents(vault.git, ordered)) {
      if (step.before === null && (await obstacleTo(vault.runner, step.path))) blocked.push(step.path);
      else {
        await write(vault.runner, step, blobs, report, deletions.length <= MAX_TRASHED_FILES);
        done.push(step);
      }
    }
    return blocked;
  } catch (cause) {
    const reversed = done.toReversed().map(({ path, before, after }) => ({ path, before: after, after: before }));
    for await (const [step, blobs] of withContents(vault.git, reversed)) await write(vault.runner, step, blobs, report);
    throw new AppError("conflict", `No file was changed. ${messageOf(cause)}`, { cause });
  }
}

async function write(
  runner: Runner,
  { path, before, after }: UndoStep,
  blobs: Blobs,
  report: ReportWrite,
  useTrash = false,
): Promise<void> {
  const [from, to] = [blobs.bytesOf(before), blobs.bytesOf(after)];
  const replaced = !after || before?.mode === SYMLINK_MODE || after.mode === SYMLINK_MODE;
  if (before && replaced) {
    const present = before.mode === SYMLINK_MODE ? await readLink(runner, path) : await runner.files.read(path);
    if (Buffer.compare(present, blobs.bytesOf(before)) !== 0)
      throw new AppError("conflict", `${path} has just changed.`);
    await (useTrash && !after ? runner.trash.put(path) : runner.files.remove(path));
  }
  if (!after || !to) await removeEmptyFolders(runner, path);
  else if (after.mode === SYMLINK_MODE) {
    await runner.files.createFolder(parentOf(path));
    await run(runner, "ln", ["-s", "--", Buffer.from(to).toString(), path]);
  } else {
    await runner.files.write(path, to, { expected: replaced ? null : from });
    const executable = after.mode === EXECUTABLE_MODE;
    if (executable !== (before?.mode === EXECUTABLE_MODE))
      await run(runner, "chmod", ["--", executable ? "+x" : "a-x", path]);
  }
  report({ path, before: from, after: to });
}

async function removeEmptyFolders(runner: Runner, path: string): Promise<void> {
  try {
    for (const folder of ancestorsOf(path).reverse()) await runner.files.remove(folder);
  } catch {
    // The first folder that is not empty ends it.
  }
}

async function readLink(runner: Runner, path: string): Promise<Uint8Array> {
  return run(runner, "readlink", ["-n", "--", path]);
}

async function run(runner: Runner, command: string, args: string[]): Promise<Uint8Array> {
  const { code, stdout, stderr } = await runner.exec({ command, args });
  if (code !== 0) throw new AppError("conflict", stderr.trim() || `${args.at(-1)} has just changed.`);
  return stdout;
}
