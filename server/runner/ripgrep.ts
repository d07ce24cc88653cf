import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import picomatch from "picomatch";
import { AppError } from "@/lib/errors";
import type { Confinement } from "./confinement";
import { explained, fileError } from "./fs-errors";
import type { Processes } from "./processes";
import { lineBatches, parseMatches, patternError, withoutDot } from "./ripgrep-output";
import { SearchHints } from "./search-hints";
import { STAGING_GLOB } from "./staging";
import type { SearchMatch, SearchQuery, SpawnOptions } from "./types";

/** Larger files are not searched. */
const MAX_SEARCHED_FILE = "16M";
/** Larger files are mostly data, and would match every hint. */
const MAX_HINTED_FILE = "512K";

export class Ripgrep {
  readonly hints = new SearchHints(() => this.#printFiles());

  constructor(
    private readonly paths: Confinement,
    private readonly processes: Processes,
    private readonly stateDir: string,
  ) {}

  /** Unsorted. */
  async listFiles({ folder = "", glob }: { folder?: string; glob?: string } = {}): Promise<string[]> {
    const start = await this.#start(folder);
    const { stdout } = await this.processes.exec(await this.#command(["--files", "--null"], start));
    const files = stdout.toString().split("\0").slice(0, -1).map(withoutDot);
    if (!glob) return files;
    const matches = globMatcher([glob], false);
    return files.filter((path) => matches(start ? path.slice(start.length + 1) : path) || matches(path));
  }

  async *search(query: SearchQuery, signal: AbortSignal): AsyncGenerator<SearchMatch[]> {
    if (!query.pattern || query.limit <= 0) return;
    if (/[\n\0]/.test(query.pattern)) throw new AppError("bad_request", "A search cannot span lines.");
    const isWanted = pathFilter(query);
    let room = query.limit;
    for await (const found of this.#matches(query, signal)) {
      const batch = found.filter(({ path }) => isWanted(path)).slice(0, room);
      if (batch.length > 0) yield batch;
      room -= batch.length;
      if (room === 0) return;
    }
  }

  async *#matches({ texts = [], ...query }: SearchQuery, signal: AbortSignal): AsyncGenerator<SearchMatch[]> {
    const flags = searchFlags(query);
    for (const { path, text } of texts) {
      for await (const found of this.#run(await this.#command(flags, null), signal, text)) {
        yield found.map((match) => ({ ...match, path }));
      }
    }
    const searched = new Set(texts.map(({ path }) => path));
    const isNew = ({ path }: SearchMatch): boolean => !searched.has(path);
    const start = await this.#start(query.folder ?? "");
    try {
      const early: string[] = [];
      const rules = query.interactive ? this.hints.ignoreAllButLikely(query.pattern) : null;
      for await (const found of rules ? this.#likelyMatches(rules, flags, start, signal) : []) {
        for (const { path } of found) early.push(path);
        yield found.filter(isNew);
      }
      for (const path of early) searched.add(path);
      for await (const found of this.#run(await this.#command(flags, start), signal)) yield found.filter(isNew);
    } finally {
      if (query.interactive) void this.hints.renew();
    }
  }

  /**
   * Searches only the files that the hints name. Named on the command line they would escape the workspace's ignore
   * files, and be followed if they had become links. An extra ignore file ranks below the workspace's own.
   */
  async *#likelyMatches(
    rules: string,
    flags: string[],
    start: string,
    signal: AbortSignal,
  ): AsyncGenerator<SearchMatch[]> {
    const file = join(this.stateDir, `search-${randomUUID()}.ignore`);
    try {
      await mkdir(this.stateDir, { recursive: true });
      await writeFile(file, rules);
    } catch {
      // With a full disk, the search that follows still finds everything.
      return await rm(file, { force: true }).catch(() => {});
    }
    try {
      yield* this.#run(await this.#command([...flags, "--threads=1", `--ignore-file=${file}`], start), signal);
    } finally {
      await rm(file, { force: true });
    }
  }

  async *#printFiles(): AsyncGenerator<Uint8Array> {
    const flags = ["--heading", "--null", "--threads=1", `--max-filesize=${MAX_HINTED_FILE}`, "--regexp="];
    const rg = await this.processes.spawn(await this.#command(flags, ""), false);
    try {
      await rg.stderr.cancel();
      yield* rg.stdout;
    } finally {
      void rg.kill();
    }
  }

  async *#run(command: SpawnOptions, signal: AbortSignal, input?: string): AsyncGenerator<SearchMatch[]> {
    if (signal.aborted) return;
    const rg = await this.processes.spawn(command, false);
    // ripgrep may end without reading it all, and its status then says why.
    if (input !== undefined)
      new Blob([input])
        .stream()
        .pipeTo(rg.stdin)
        .catch(() => {});
    const stop = (): void => void rg.kill();
    signal.addEventListener("abort", stop);
    try {
      const complaint = readText(rg.stderr);
      for await (const lines of lineBatches(rg.stdout)) {
        if (signal.aborted) return;
        yield lines.flatMap(parseMatches);
      }
      // Unreadable files also give status 2, but --no-messages keeps those quiet.
      if ((await rg.exited).code === 2 && (await complaint)) throw patternError(await complaint);
    } finally {
      signal.removeEventListener("abort", stop);
      stop();
    }
  }

  async #start(folder: string): Promise<string> {
    const absolute = await explained(folder, () => this.paths.target(folder));
    if (!existsSync(absolute)) throw fileError("ENOENT", folder);
    return this.paths.relative(absolute);
  }

  /** A null `start` reads standard input. */
  async #command(flags: string[], start: string | null): Promise<SpawnOptions> {
    const { rgPath } = await import("@vscode/ripgrep");
    const args = ["--no-config", "--no-messages", "--hidden", "--glob=!.git", `--glob=!${STAGING_GLOB}`, ...flags];
    // Inside a repository this flag would let ignore files from above it apply.
    if (!isInRepository(this.paths.realRoot)) args.push("--no-require-git");
    return { command: rgPath, args: [...args, "--", start === null ? "-" : start ? `./${start}` : "."] };
  }
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

function searchFlags({ pattern, regex, caseSensitive, wholeWord, replace }: SearchQuery): string[] {
  return [
    "--json",
    "--crlf",
    "--line-buffered",
    `--max-filesize=${MAX_SEARCHED_FILE}`,
    caseSensitive ? "--case-sensitive" : "--ignore-case",
    regex ? "--engine=auto" : "--fixed-strings",
    ...(wholeWord ? ["--word-regexp"] : []),
    ...(replace === undefined ? [] : [`--replace=${replace}`]),
    `--regexp=${pattern}`,
  ];
}

/** Globs are matched here because ripgrep's own would override the ignore files. */
function globMatcher(globs: string[], withContents: boolean): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/\/+$/, "");
    const placed = bare.includes("/") ? bare.replace(/^\.?\//, "") : `**/${bare}`;
    return withContents ? [placed, `${placed}/**`] : [placed];
  });
  return picomatch(patterns.filter(Boolean), { dot: true, nonegate: true });
}

function pathFilter({ include = [], exclude = [] }: SearchQuery): (path: string) => boolean {
  const tidy = (globs: string[]): string[] => globs.map((glob) => glob.trim()).filter(Boolean);
  const wanted = tidy(include).filter((glob) => !glob.startsWith("!"));
  const negated = tidy(include).flatMap((glob) => (glob.startsWith("!") ? [glob.slice(1)] : []));
  const [included, excluded] = [globMatcher(wanted, true), globMatcher([...tidy(exclude), ...negated], true)];
  return (path) => (wanted.length === 0 || included(path)) && !excluded(path);
}
