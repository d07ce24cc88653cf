import { posix } from "node:path";
import { AppError } from "@/lib/errors";
import { covers, joinFields, splitFields } from "@/lib/git/paths";
import { attemptGit } from "@/server/git/run";
import { STAGING_GLOB } from "@/server/runner/staging";
import type { Runner } from "@/server/runner/types";
import { foldersToDrop } from "./budget";
import type { Limits } from "./limits";
import { PLACEHOLDER, type ShadowGit } from "./shadow-git";
import { FILE_MODE } from "./versions";

export interface Skipped {
  /** A folder ends in a slash. */
  path: string;
  why: "large" | "crowded" | "unreadable";
  /** Of a large file: differs once it has changed. */
  stamp?: string;
}

/** A path that is not in `tree` was absent only if neither list covers it. */
export interface Snapshot {
  tree: string;
  ignored: string[];
  skipped: Skipped[];
}

interface Candidate {
  path: string;
  isNew: boolean;
}

interface Scan {
  changed: Candidate[];
  removed: string[];
  ignored: string[];
}

/** Begins the name of each folder of uploads that were copied into the workspace for one turn. */
export const UPLOADS_PREFIX = ".wheelhouse-uploads";
const DEFAULT_EXCLUDES = [`${UPLOADS_PREFIX}*/`, STAGING_GLOB, "node_modules/", ".venv/", "__pycache__/", ".DS_Store"];

const STAT_BATCH = 256;
/** From this many files on, writing one pack is several times faster than a file for each. */
const PACK_FROM_FILES = 500;
/** Writing one pack takes time that grows with the square of its files. */
const MAX_PACK_FILES = 5_000;
const MAX_UNREADABLE_FILES = 50;
const MAX_FILES_BEHIND = 200;

/** Captures the workspace into the shadow git directory. Calls must not overlap. */
export class Snapshots {
  #prepared = false;
  #packsInBulk = false;
  #fileCount = 0;
  /** The tree that the index holds, when known. */
  #tree: string | null = null;
  /** Roughly how many files differ between HEAD and the index. */
  #behind = 0;
  /** Folders that did not fit. They are not weighed again while they hold new files. */
  #crowded = new Set<string>();

  constructor(
    private readonly runner: Runner,
    private readonly git: ShadowGit,
    private readonly limits: Limits,
    private readonly dataDir: string,
  ) {}

  /** With `only`, other paths stay in the tree as they last were, and are missing from its lists. */
  async take(only: string[] = []): Promise<Snapshot> {
    try {
      const alsoTracked = this.#prepared ? [] : await this.#prepare();
      const scan = await this.#scan(only);
      if (only.length === 0) this.#reconsiderCrowded([...scan.changed, ...alsoTracked]);
      const { kept, skipped } = await this.#select([...scan.changed, ...alsoTracked]);
      const stale = skipped.filter(({ why }) => why === "large").map(({ path }) => path);
      if (kept.length + scan.removed.length > 0 || skipped.some((file) => file.indexed)) this.#tree = null;
      if (this.#tree === null) {
        const unreadable = await this.#add(kept.map(({ path }) => path));
        skipped.push(...unreadable.map((path) => ({ path, why: "unreadable" as const })));
        await this.#remove([...scan.removed, ...stale, ...unreadable]);
        this.#fileCount += kept.filter(({ isNew }) => isNew).length - scan.removed.length - unreadable.length;
        this.#behind += kept.length + scan.removed.length;
        this.#tree = await this.git.line(["write-tree"]);
      }
      return { tree: this.#tree, ignored: scan.ignored, skipped: skipped.map(({ indexed: _, ...file }) => file) };
    } catch (error) {
      this.#prepared = false;
      throw error;
    }
  }

  /** `git status` lists whatever differs from HEAD, so a HEAD that is far behind the index makes each scan long. */
  get headIsBehind(): boolean {
    return this.#behind > MAX_FILES_BEHIND;
  }

  async advanceHead(): Promise<void> {
    const tree = this.#tree;
    if (tree === null) return;
    await this.git.run(["update-ref", "HEAD", await this.git.line(["commit-tree", "-m", "Snapshot", tree])]);
    this.#behind = 0;
  }

  /** Returns the files that the user's repository tracks although they are ignored, and that we do not have yet. */
  async #prepare(): Promise<Candidate[]> {
    const data = posix.relative(this.runner.root, this.dataDir);
    const ownData = data.startsWith("../") || data === ".." ? [] : [`/${data.replace(/[\\*?[ ]/g, "\\$&")}/`];
    await this.git.prepare([...DEFAULT_EXCLUDES, ...ownData]);
    const [major = 0, minor = 0] = (await this.git.line(["version"])).match(/\d+/g)?.map(Number) ?? [];
    // Before 2.37, `update-index` would write a pack for each file.
    this.#packsInBulk = major > 2 || minor >= 37;
    const indexed = new Set(splitFields(await this.git.run(["ls-files", "-z"])));
    const tracked = await attemptGit(this.runner, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    this.#fileCount = indexed.size;
    this.#tree = null;
    this.#behind = indexed.size;
    this.#prepared = true;
    return splitFields(tracked.stdout)
      .filter((path) => !indexed.has(path))
      .map((path) => ({ path, isNew: true }));
  }

  async #scan(only: string[], opened = new Set<string>()): Promise<Scan> {
    const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames"];
    const scan: Scan = { changed: [], removed: [], ignored: [] };
    const repositories: string[] = [];
    for (const entry of splitFields(await this.git.run([...args, "--", ...only]))) {
      const [code, path] = [entry[1], entry.slice(3)];
      if (code === " " || path.endsWith(`/${PLACEHOLDER}`)) continue;
      if (code === "!") scan.ignored.push(path);
      else if (code === "D") scan.removed.push(path);
      else if (!path.endsWith("/")) scan.changed.push({ path, isNew: code === "?" });
      else if (opened.has(path)) scan.ignored.push(path);
      else repositories.push(path);
    }
    if (repositories.length === 0) return scan;
    const empty = await this.git.line(["hash-object", "-w", "--stdin"], { stdin: "" });
    const entries = repositories.map((folder) => `${FILE_MODE} ${empty}\t${folder}${PLACEHOLDER}`);
    await this.git.run(["update-index", "--replace", "-z", "--index-info"], { stdin: joinFields(entries) });
    this.#tree = null;
    return this.#scan(only, new Set([...opened, ...repositories]));
  }

  #reconsiderCrowded(candidates: Candidate[]): void {
    for (const folder of this.#crowded) {
      if (!candidates.some(({ path, isNew }) => isNew && path.startsWith(folder))) this.#crowded.delete(folder);
    }
  }

  /** Applies the limits. Files that the index already has are followed even inside a crowded folder. */
  async #select(all: Candidate[]): Promise<{ kept: Candidate[]; skipped: (Skipped & { indexed?: boolean })[] }> {
    const candidates = all.filter(({ path }) => !path.startsWith(UPLOADS_PREFIX));
    const fits = ({ path, isNew }: Candidate): boolean => !isNew || !covers(this.#crowded, path);
    const dropFolders = (files: (Candidate & { weight: number })[], room: number): void => {
      const fresh = files.filter((file) => file.isNew && fits(file));
      const excess = fresh.reduce((sum, { weight }) => sum + weight, 0) - Math.max(room, 0);
      for (const folder of foldersToDrop(fresh, excess)) this.#crowded.add(folder);
    };
    dropFolders(
      candidates.map((file) => ({ ...file, weight: 1 })),
      this.limits.files - this.#fileCount,
    );

    const skipped: (Skipped & { indexed?: boolean })[] = [];
    const weighed: (Candidate & { weight: number })[] = [];
    const weigh = async (file: Candidate): Promise<void> => {
      // The runner refuses a symlink that leads outside. Git stores only where it points.
      const stat = await this.runner.files.stat(file.path).catch(() => null);
      const { path, isNew } = file;
      if (!stat && path.includes("\uFFFD")) skipped.push({ path, why: "unreadable" });
      else if (!stat || stat.symlink) weighed.push({ ...file, weight: 0 });
      else if (stat.kind === "folder") return;
      else if (stat.size <= this.limits.fileBytes) weighed.push({ ...file, weight: stat.size });
      else skipped.push({ path, why: "large", stamp: `${stat.size}@${stat.modifiedAt}`, indexed: !isNew });
    };
    const fitting = candidates.filter(fits);
    for (let at = 0; at < fitting.length; at += STAT_BATCH) {
      await Promise.all(fitting.slice(at, at + STAT_BATCH).map(weigh));
    }
    dropFolders(weighed, this.limits.newBytes);
    for (const path of this.#crowded) skipped.push({ path, why: "crowded" });
    return { kept: weighed.filter(fits), skipped };
  }

  /** Returns the files that git could not read. It gives up at the first, so each costs another try. */
  async #add(paths: string[]): Promise<string[]> {
    const unreadable: string[] = [];
    const bulk = this.#packsInBulk && paths.length >= PACK_FROM_FILES ? ["-c", "core.bigFileThreshold=1"] : [];
    for (let rest = paths; rest.length > 0; ) {
      const args = [...bulk, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      const { code, stderr } = await this.git.attempt(args, { stdin: joinFields(rest.slice(0, MAX_PACK_FILES)) });
      if (code === 0) {
        rest = rest.slice(MAX_PACK_FILES);
        continue;
      }
      const culprit = /Unable to process path (.*)\n$/s.exec(stderr)?.[1];
      if (!culprit || unreadable.push(culprit) > MAX_UNREADABLE_FILES) {
        throw new AppError("unavailable", stderr.trim().split("\n")[0] || "git was stopped.");
      }
      rest = rest.filter((path) => path !== culprit);
    }
    return unreadable;
  }

  async #remove(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.git.run(["update-index", "--force-remove", "-z", "--stdin"], { stdin: joinFields(paths) });
  }
}
