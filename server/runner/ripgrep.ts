import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import picomatch from "picomatch";
import { AppError } from "@/lib/errors";
import { STAGING_GLOB } from "./atomic-write";
import type { Confinement } from "./confinement";
import { explained, fileError } from "./fs-errors";
import type { Processes } from "./processes";
import { lineBatches, parseMatches, patternError, withoutDot } from "./ripgrep-output";
import type { SearchMatch, SearchQuery, SpawnOptions } from "./types";

/** Larger files are not searched. */
const MAX_SEARCHED_FILE = "16M";

export class Ripgrep {
  constructor(
    private readonly paths: Confinement,
    private readonly processes: Processes,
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
    const replaced = new Set(texts.map(({ path }) => path));
    for await (const found of this.#run(await this.#command(flags, await this.#start(query.folder ?? "")), signal)) {
      yield found.filter(({ path }) => !replaced.has(path));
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
