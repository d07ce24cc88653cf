import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstat, readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { AppError } from "@/lib/errors";
import { contains } from "../confinement";
import { isMissing } from "../fs-errors";
import type { Runner } from "../types";
import { readableOf } from "../web-streams";

const MAX_COMPLAINT_CHARS = 500;
const UNPACK = 'mkdir -p "$1" && tar --extract --file=- --preserve-permissions --no-same-owner --directory="$1"';
const SWAP = 'rm -rf "$1" && mv "$1.partial" "$1" && printf %s "$2" > "$1.version"';

/** Runs a shell script in a pod, with `args` as `$1` and on. */
export async function runScript(runner: Runner, script: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runner.exec({ command: "sh", args: ["-c", script, "sh", ...args] });
  if (code !== 0) throw new AppError("unavailable", `The volume could not be changed: ${stderr.trim()}`);
  return stdout.toString();
}

/** Copies what a folder on the server holds into a folder of a pod, but for `without`. Links stay links. */
export async function copyToPod(runner: Runner, from: string, to: string, without: string[] = []): Promise<void> {
  // The entries are named one by one, since tar may not set the times of a volume's top folder.
  const names = (await readdir(from)).map((name) => `./${name}\0`);
  const excluded = without
    .filter((path) => path !== from && contains(from, path))
    .map((path) => `--exclude=./${relative(from, path)}`);
  const unpack = await runner.spawn({ command: "sh", args: ["-c", UNPACK, "sh", to] });
  const args = ["--create", "--file=-", "--anchored", "--no-wildcards", ...excluded, "--null", "--files-from=-"];
  const pack = spawn("tar", args, { cwd: from, env: { PATH: "/usr/bin:/bin" } as unknown as NodeJS.ProcessEnv });
  pack.stdin.on("error", () => {}).end(names.join(""));
  const [[packed], unpacked, ...complaints] = await Promise.all([
    once(pack, "close"),
    unpack.exited,
    new Response(unpack.stderr).text(),
    text(pack.stderr),
    readableOf(pack.stdout)
      .pipeTo(unpack.stdin)
      .catch(() => void pack.kill()),
  ]);
  if (packed === 0 && unpacked.code === 0) return;
  const why = complaints.join("").trim().slice(0, MAX_COMPLAINT_CHARS) || "the copy was interrupted.";
  throw new AppError("unavailable", `${from} could not be copied to the volume: ${why}`);
}

/** Makes a pod's copy of a folder of the server equal to it, at the same path. An equal one costs one call. */
export async function mirrorToPod(runner: Runner, folder: string): Promise<void> {
  const version = await versionOf(folder);
  if (!version || (await runScript(runner, 'cat "$1.version" 2> /dev/null; true', folder)) === version) return;
  await runScript(runner, 'rm -rf "$1.partial" "$1.version"', folder);
  await copyToPod(runner, folder, `${folder}.partial`);
  await runScript(runner, SWAP, folder, version);
}

/** Null for a folder that does not exist. Installed packages are told by the lock file beside them. */
async function versionOf(folder: string): Promise<string | null> {
  const hash = createHash("sha256");
  async function visit(path: string): Promise<void> {
    const found = await lstat(path);
    hash.update(`${path}\0${found.size} ${found.mtimeMs} ${found.mode}\0`);
    if (!found.isDirectory() || path.endsWith("/node_modules")) return;
    for (const name of (await readdir(path)).sort()) await visit(join(path, name));
  }
  try {
    await visit(folder);
    return hash.digest("hex");
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}
