import { parentOf } from "@/lib/files";
import type { TextPair } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import { attemptGit } from "./run";
import { MAX_DIFF_BYTES, textPair } from "./text-pair";

/** Stands in for content that is too large to read. */
const TOO_LARGE = Symbol("too large");
type Content = Uint8Array | null | typeof TOO_LARGE;

export type DiffArea = "staged" | "unstaged" | "conflicts";

/** `revision` is `HEAD`, or `:0` for the index. */
async function stored(runner: Runner, revision: string, path: string): Promise<Content> {
  const name = `${revision}:./${path}`;
  const size = await attemptGit(runner, ["cat-file", "-s", name]);
  if (size.code !== 0) return null;
  if (Number(size.stdout.toString()) > MAX_DIFF_BYTES) return TOO_LARGE;
  const { code, stdout } = await attemptGit(runner, ["cat-file", "blob", name]);
  return code === 0 ? stdout : null;
}

async function onDisk(runner: Runner, path: string): Promise<Content> {
  const link = await runner.exec({ command: "readlink", args: ["-n", "--", `./${path}`] });
  if (link.code === 0) return link.stdout;
  const stat = await runner.files.stat(path);
  if (stat?.kind !== "file") return null;
  return stat.size > MAX_DIFF_BYTES ? TOO_LARGE : runner.files.read(path);
}

async function pairOf(...sides: [Promise<Content>, Promise<Content> | null]): Promise<TextPair> {
  const [original, modified] = await Promise.all(sides);
  return original === TOO_LARGE || modified === TOO_LARGE ? { kind: "too_large" } : textPair(original, modified);
}

/** Refuses a path outside the workspace, which git would serve when the workspace is a folder of a repository. */
async function confine(runner: Runner, path: string): Promise<void> {
  await runner.files.resolve(parentOf(path));
}

export async function readDiff(runner: Runner, area: DiffArea, path: string, from: string | null): Promise<TextPair> {
  await Promise.all([confine(runner, path), confine(runner, from ?? path)]);
  if (area === "staged") return pairOf(stored(runner, "HEAD", from ?? path), stored(runner, ":0", path));
  return pairOf(stored(runner, area === "conflicts" ? "HEAD" : ":0", from ?? path), onDisk(runner, path));
}

/** The staged text of a file, which the gutter compares with. Null if git has none, or it is not text. */
export async function readBaseText(runner: Runner, path: string): Promise<string | null> {
  await confine(runner, path);
  const pair = await pairOf(stored(runner, ":0", path), null);
  return pair.kind === "text" ? pair.original : null;
}
