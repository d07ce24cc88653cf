import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import type { Logger } from "pino";
import { AppError, messageOf } from "@/lib/errors";
import { within } from "@/lib/waiting";
import type { Confinement } from "./confinement";
import { overlay } from "./environment";
import { codeOf, explained, fileError } from "./fs-errors";
import { type Group, ProcessGroups, TAG_VARIABLE } from "./process-groups";
import type { ExecResult, Exit, Process, Runner, SpawnOptions } from "./types";
import { readableOf, writableOf } from "./web-streams";

const MAX_EXEC_OUTPUT_BYTES = 256 * 2 ** 20;
const MAX_EXEC_ERROR_BYTES = 2 ** 20;
/** How long output may follow the exit. A daemon that the command started can hold its pipes open for ever. */
const TRAILING_OUTPUT_MS = 2000;

interface Started {
  child: ChildProcessWithoutNullStreams;
  group: Group;
  exited: Promise<Exit>;
}

export class Processes {
  readonly groups: ProcessGroups;
  #closed = false;

  constructor(
    private readonly paths: Confinement,
    readonly env: Record<string, string>,
    log: Logger,
  ) {
    this.groups = new ProcessGroups(log);
  }

  /** The folder and variables that a process starts with. Start it with no `await` after this one. */
  async prepare({ cwd = "", env }: Partial<SpawnOptions>): Promise<{ cwd: string; env: NodeJS.ProcessEnv }> {
    const folder = await explained(cwd, async () => {
      const absolute = await this.paths.target(cwd);
      if (!(await stat(absolute)).isDirectory()) throw fileError("ENOTDIR", cwd);
      return absolute;
    });
    if (this.#closed) throw new AppError("unavailable", "The workspace is closed.");
    return { cwd: folder, env: overlay(this.env, { PWD: folder, OLDPWD: null, ...env }) as NodeJS.ProcessEnv };
  }

  /** With `tagged`, descendants that leave the process group are ended with it too. */
  async spawn(options: SpawnOptions, tagged = true): Promise<Process> {
    const { child, group, exited } = await this.#start(options, tagged ? this.groups.newTag() : null);
    return {
      stdin: writableOf(child.stdin),
      stdout: readableOf(child.stdout),
      stderr: readableOf(child.stderr),
      exited,
      kill: group.end,
    };
  }

  async exec(options: Parameters<Runner["exec"]>[0]): Promise<ExecResult> {
    const { signal, stdin, command } = options;
    signal?.throwIfAborted();
    const { child, group, exited } = await this.#start(options, null);
    const stop = (): void => void group.end();
    const stdout = collect(child.stdout, MAX_EXEC_OUTPUT_BYTES, stop);
    const stderr = collect(child.stderr, MAX_EXEC_ERROR_BYTES, () => {});
    const closed = new Promise((resolve) => child.once("close", resolve));
    child.stdin.on("error", () => {}).end(stdin);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    const exit = await exited;
    await within(TRAILING_OUTPUT_MS, closed);
    signal?.removeEventListener("abort", stop);
    child.stdout.destroy();
    child.stderr.destroy();
    signal?.throwIfAborted();
    if (stdout.size > MAX_EXEC_OUTPUT_BYTES) {
      throw new AppError("too_large", `"${command}" printed more than ${MAX_EXEC_OUTPUT_BYTES / 2 ** 20} MiB.`);
    }
    return { ...exit, stdout: Buffer.concat(stdout.chunks.splice(0)), stderr: Buffer.concat(stderr.chunks).toString() };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.groups.close();
  }

  async #start(options: SpawnOptions, tag: string | null): Promise<Started> {
    const place = await this.prepare({ ...options, env: { ...options.env, [TAG_VARIABLE]: tag } });
    try {
      const child = spawn(options.command, options.args, { ...place, detached: true });
      if (child.pid === undefined) throw (await once(child, "error"))[0];
      const group = this.groups.track(child.pid, tag);
      const exited = new Promise<Exit>((resolve) => {
        child.once("exit", (code, signal) => {
          group.leaderExited();
          resolve({ code, signal });
        });
      });
      return { child, group, exited };
    } catch (error) {
      throw startError(options.command, error);
    }
  }
}

export function startError(command: string, cause: unknown): AppError {
  const code = codeOf(cause);
  if (code === "ENOENT") return new AppError("not_found", `The command "${command}" was not found.`, { cause });
  if (code === "EACCES") return new AppError("forbidden", `The command "${command}" is not executable.`, { cause });
  return new AppError("unavailable", `Could not start "${command}": ${messageOf(cause)}`, { cause });
}

function collect(source: Readable, limit: number, onOverflow: () => void): { chunks: Buffer[]; size: number } {
  const output = { chunks: [] as Buffer[], size: 0 };
  source.on("data", (chunk: Buffer) => {
    output.size += chunk.length;
    if (output.size <= limit) output.chunks.push(chunk);
    else onOverflow();
  });
  return output;
}
