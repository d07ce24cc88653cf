import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { AppError } from "@/lib/errors";
import type { CloneUpdate } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { explainFailure } from "./explain";
import { GIT_ENV, GIT_TIMEOUT_MS } from "./run";

const MAX_LOG_CHARS = 10_000;
const PROGRESS = /^(?:remote: )?([A-Z][a-z ]+): +(\d+)%/;

/** The folder name that a repository address suggests. */
export function nameFromUrl(url: string): string {
  const last = url
    .replace(/[?#].*/, "")
    .replace(/\/*(\.git)?\/*$/, "")
    .split(/[/:\\]/)
    .at(-1);
  return last?.replace(/^\.+/, "").slice(0, 100) || "repository";
}

/** Clones into the data folder. A clone gets its real name, and becomes a workspace, only once it is whole. */
export class Cloner {
  readonly #projects: string;
  readonly #staging: string;
  #swept: Promise<void> | undefined;

  constructor(private readonly deps: Deps<"config" | "workspaces">) {
    this.#projects = join(deps.config.dataDir, "projects");
    this.#staging = join(deps.config.dataDir, "cloning");
  }

  async *clone(url: string, signal?: AbortSignal): AsyncGenerator<CloneUpdate> {
    this.#swept ??= rm(this.#staging, { recursive: true, force: true });
    await this.#swept;
    await Promise.all([this.#projects, this.#staging].map((folder) => mkdir(folder, { recursive: true })));
    const partial = await mkdtemp(join(this.#staging, "clone-"));
    try {
      const { runner, close } = this.deps.workspaces.borrow(partial);
      try {
        yield* this.#download(runner, url, partial, signal);
      } finally {
        await close();
      }
      const name = nameFromUrl(url);
      let root = join(this.#projects, name);
      for (let copy = 2; existsSync(root); copy++) root = join(this.#projects, `${name}-${copy}`);
      await rename(partial, root);
      yield { type: "done", workspaceId: (await this.deps.workspaces.add({ root })).id };
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
  }

  async *#download(runner: Runner, url: string, folder: string, signal?: AbortSignal): AsyncGenerator<CloneUpdate> {
    const args = ["-c", "protocol.ext.allow=never", "clone", "--progress", "--", url, folder];
    const git = await runner.spawn({ command: "git", args, env: GIT_ENV });
    const stop = (): void => void git.kill();
    let stalled = false;
    const silence = setTimeout(() => {
      stalled = true;
      stop();
    }, GIT_TIMEOUT_MS);
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      await git.stdin.close().catch(() => {});
      const decoder = new TextDecoder();
      let log = "";
      for await (const chunk of git.stderr) {
        silence.refresh();
        log = (log + decoder.decode(chunk, { stream: true })).slice(-MAX_LOG_CHARS);
        const [, step, percent] =
          PROGRESS.exec(log.split(/[\r\n]/).findLast((line) => PROGRESS.test(line)) ?? "") ?? [];
        if (step) yield { type: "progress", step, percent: Number(percent) };
      }
      const { code } = await git.exited;
      signal?.throwIfAborted();
      if (stalled) throw new AppError("unavailable", "The remote stopped answering, so the clone was given up.");
      const lines = log.split(/[\r\n]/).filter((line) => !PROGRESS.test(line) && !line.startsWith("Cloning into"));
      if (code !== 0) throw explainFailure(lines.join("\n"));
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener("abort", stop);
      await git.kill();
    }
  }
}
