import { AppError } from "@/lib/errors";
import type { ExecResult, Runner } from "@/server/runner/types";
import { explainFailure } from "./explain";

/** A server started from a git hook or alias inherits these, and they would aim git at another repository. */
export const WITHOUT_INHERITED_REPOSITORY = {
  GIT_DIR: null,
  GIT_WORK_TREE: null,
  GIT_INDEX_FILE: null,
  GIT_COMMON_DIR: null,
  GIT_NAMESPACE: null,
  GIT_OBJECT_DIRECTORY: null,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: null,
  GIT_GLOB_PATHSPECS: null,
  GIT_ICASE_PATHSPECS: null,
};

/** Nobody is there to answer a prompt, and failures are recognised by their English text. */
export const GIT_ENV = {
  ...WITHOUT_INHERITED_REPOSITORY,
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_EDITOR: "true",
  GIT_OPTIONAL_LOCKS: "0",
  LANGUAGE: "en",
};

/** Hooks and remotes can take a while, but not for ever. */
export const GIT_TIMEOUT_MS = 5 * 60_000;

export interface GitOptions {
  stdin?: string;
  timeoutMs?: number;
}

/** Runs git in the user's repository with the user's configuration. A non-zero exit is a result. */
export async function attemptGit(runner: Runner, args: string[], options: GitOptions = {}): Promise<ExecResult> {
  const { stdin = "", timeoutMs = GIT_TIMEOUT_MS } = options;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    const { signal } = deadline;
    const readable = ["-c", "core.quotePath=false", ...args];
    const result = await runner.exec({ command: "git", args: readable, env: GIT_ENV, stdin, signal });
    signal.throwIfAborted();
    return result;
  } catch (error) {
    if (!deadline.signal.aborted) throw error;
    throw new AppError("unavailable", "Git did not finish in time and was stopped. Run it in a terminal to see why.");
  } finally {
    clearTimeout(timer);
  }
}

/** Returns what git printed. A failure becomes an error that says what to do. */
export async function runGit(runner: Runner, args: string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await attemptGit(runner, args, options);
  if (code !== 0) throw explainFailure(`${stdout}\n${stderr}`);
  return stdout.toString();
}

/** Makes git read `*`, `?` and a leading `:` in a file name as they are. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}
