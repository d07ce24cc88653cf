import { posix } from "node:path";
import { AppError } from "@/lib/errors";
import { joinFields, splitFields } from "@/lib/git/paths";
import { WITHOUT_INHERITED_REPOSITORY } from "@/server/git/run";
import type { ExecResult, Runner } from "@/server/runner/types";
import { FILE_MODE, type Span, type Version } from "./versions";

/** Git treats a nested repository as a plain folder once the index has an entry inside it. This is that entry. */
export const PLACEHOLDER = ".wheelhouse-nested-repository";

const SETTINGS = [
  "core.bare=false",
  "core.autocrlf=false",
  "core.compression=1",
  "core.excludesFile=/dev/null",
  "core.attributesFile=/dev/null",
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.ignoreCase=false",
  "core.logAllRefUpdates=false",
  "core.protectNTFS=false",
  "core.quotePath=false",
  "gc.auto=0",
  "index.skipHash=true",
  "index.version=4",
  "user.name=Wheelhouse",
  "user.email=checkpoints@wheelhouse.invalid",
].flatMap((setting) => ["-c", setting]);

/** Outranks the workspace's own attributes, so that bytes are stored as they are. */
const ATTRIBUTES = "* -text -crlf -filter -ident !eol !working-tree-encoding\n";

/** No other process uses this directory, so a lock in it was left by a killed server. */
const PREPARE = `mkdir -p "$1/info" && cd "$1" && rm -f index.lock HEAD.lock packed-refs.lock refs/*.lock refs/*/*.lock &&
printf %s "$2" > info/attributes && printf %s "$3" > info/exclude`;

/** Above this many paths, listing the whole tree is cheaper than naming them. */
export const MAX_PATH_ARGUMENTS = 100;

interface RunOptions {
  stdin?: string | Uint8Array;
  signal?: AbortSignal;
}

/** A git directory outside the workspace that has the workspace as its work tree. It shares nothing with the user's. */
export class ShadowGit {
  readonly #directory: string;

  constructor(private readonly runner: Runner) {
    this.#directory = posix.join(runner.stateDir, "checkpoints");
  }

  async prepare(excludes: string[]): Promise<void> {
    const args = ["-c", PREPARE, "sh", this.#directory, ATTRIBUTES, `${excludes.join("\n")}\n`];
    check(await this.runner.exec({ command: "sh", args }));
    await this.run(["init", "--quiet", "--template="]);
  }

  attempt(args: string[], options: RunOptions = {}): Promise<ExecResult> {
    const env = {
      ...WITHOUT_INHERITED_REPOSITORY,
      GIT_DIR: this.#directory,
      GIT_WORK_TREE: this.runner.root,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_COUNT: null,
      GIT_CONFIG_PARAMETERS: null,
      GIT_DEFAULT_HASH: "sha1",
      GIT_LITERAL_PATHSPECS: "1",
      LC_ALL: "C",
    };
    return this.runner.exec({ command: "git", args: [...SETTINGS, ...args], env, ...options });
  }

  async run(args: string[], options?: RunOptions): Promise<Buffer> {
    return check(await this.attempt(args, options)).stdout;
  }

  async line(args: string[], options?: RunOptions): Promise<string> {
    return (await this.run(args, options)).toString().trim();
  }

  /** Every path that differs between two trees. */
  async diff(from: string, to: string): Promise<Map<string, Span>> {
    const spans = new Map<string, Span>();
    if (from === to) return spans;
    const fields = splitFields(await this.run(["diff-tree", "-r", "-z", "--raw", "--no-renames", from, to]));
    for (let at = 0; at < fields.length; at += 2) {
      const [modeBefore, modeAfter, idBefore, idAfter] = (fields[at] ?? "").slice(1).split(" ");
      const path = fields[at + 1] ?? "";
      if (posix.basename(path) === PLACEHOLDER) continue;
      spans.set(path, { before: versionOf(modeBefore, idBefore), after: versionOf(modeAfter, idAfter) });
    }
    return spans;
  }

  /** Holds at least those of `paths` that are files in the tree. */
  async versions(tree: string, paths: string[]): Promise<Map<string, Version>> {
    if (paths.length === 0) return new Map();
    const only = paths.length > MAX_PATH_ARGUMENTS ? [] : paths;
    const entries = splitFields(await this.run(["ls-tree", "-r", "-z", tree, "--", ...only]));
    return new Map(
      entries.map((entry) => {
        const tab = entry.indexOf("\t");
        const [mode, , id] = entry.slice(0, tab).split(" ");
        return [entry.slice(tab + 1), versionOf(mode, id)];
      }),
    );
  }

  /** The size of each stored object. */
  async sizes(ids: string[], measure: "objectsize" | "objectsize:disk"): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const lines = await this.line(["cat-file", `--batch-check=%(objectname) %(${measure})`], { stdin: ids.join("\n") });
    const pairs = lines.split("\n").map((line) => line.split(" "));
    return new Map(pairs.flatMap(([id = "", size]) => (size === "missing" ? [] : [[id, Number(size)]])));
  }

  async read(ids: string[]): Promise<Map<string, Uint8Array>> {
    const blobs = new Map<string, Uint8Array>();
    if (ids.length === 0) return blobs;
    const output = await this.run(["cat-file", "--batch"], { stdin: `${[...new Set(ids)].join("\n")}\n` });
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
      if (type !== "blob") throw new AppError("not_found", "A stored version of this file is no longer kept.");
      blobs.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
    return blobs;
  }

  async store(blobs: Uint8Array[]): Promise<void> {
    if (blobs.length === 0) return;
    const stream = blobs.flatMap((bytes) => [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
    await this.run(["fast-import", "--quiet"], { stdin: Buffer.concat(stream) });
  }

  /** Deletes every object but these, the index and the last snapshot. */
  async keepOnly(objects: { blobs: string[]; trees: string[] }, signal: AbortSignal): Promise<void> {
    const entries = [
      ...objects.blobs.map((id) => `${FILE_MODE} blob ${id}\t${id}`),
      ...objects.trees.map((id) => `040000 tree ${id}\t${id}`),
    ];
    const tree = await this.line(["mktree", "-z"], { stdin: joinFields([...new Set(entries)]) });
    await this.run(["update-ref", "refs/kept", tree]);
    await this.run(["repack", "-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index"], { signal });
    await this.run(["prune", "--expire=now"], { signal });
  }
}

function versionOf(mode = "", id = ""): Version {
  return Number(mode) === 0 ? null : { mode, id };
}

function check(result: ExecResult): ExecResult {
  if (result.code === 0) return result;
  throw new AppError("unavailable", result.stderr.trim().split("\n").at(-1) || "git was stopped.");
}
