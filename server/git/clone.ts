import { AppError } from "@/lib/errors";
import type { CloneUpdate } from "@/lib/git/types";
import type { Runner } from "@/server/runner/types";
import type { Workspaces } from "@/server/workspaces/types";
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

/** A clone gets its real name, and becomes a workspace, only once it is whole. */
export async function* clone(workspaces: Workspaces, url: string, signal?: AbortSignal): AsyncGenerator<CloneUpdate> {
  const draft = await workspaces.draft(nameFromUrl(url));
  // The wait for a pod ends with the draft.
  const giveUp = (): void => void draft.close().catch(() => {});
  signal?.addEventListener("abort", giveUp);
  try {
    yield* download(draft.runner, url, draft.folder, signal);
    signal?.removeEventListener("abort", giveUp);
    yield { type: "done", workspaceId: (await draft.finish()).id };
  } finally {
    signal?.removeEventListener("abort", giveUp);
    await draft.close();
  }
}

async function* download(
  runner: Runner,
  url: string,
  folder: string,
  signal?: AbortSignal,
): AsyncGenerator<CloneUpdate> {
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
      const [, step, percent] = PROGRESS.exec(log.split(/[\r\n]/).findLast((line) => PROGRESS.test(line)) ?? "") ?? [];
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
