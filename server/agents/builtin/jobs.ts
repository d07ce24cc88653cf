import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { AppError } from "@/lib/errors";
import { clipMiddle, sliceWhole } from "@/lib/text/clip";
import { within } from "@/lib/waiting";
import type { Exit, Process, Runner } from "@/server/runner/types";

const MAX_RUNNING_JOBS = 16;
/** Of output that nobody has read, the middle is dropped beyond this. */
const MAX_UNREAD_CHARS = 8_000_000;
/** What an older finished command left running is ended with the workspace, not with the agent. */
const MAX_FINISHED_JOBS = 64;
/** A job that floods its output is made to wait this long after each such overflow, or it would take a whole core. */
const FLOOD_PAUSE_MS = 200;
const TAIL_CHARS = 4_000;
/** How long output may follow the exit. Something the command started can hold its pipes open for ever. */
const TRAILING_OUTPUT_MS = 400;

/** Nobody is there to press a key. */
const UNATTENDED = { PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0", TERM: "dumb" };

/** One shell command and its output. */
export class Job {
  exit: Exit | null = null;
  /** Settles once the command has exited and its output is in. */
  readonly done: Promise<void>;
  /** It has exited, and nothing that it started can write any more. */
  isOver = false;
  #unread = "";
  #tail = "";

  constructor(
    readonly id: string,
    readonly process: Process,
  ) {
    const drained = Promise.allSettled([this.#collect(process.stdout), this.#collect(process.stderr)]);
    this.done = process.exited.then(async (exit) => {
      await within(TRAILING_OUTPUT_MS, drained);
      this.exit = exit;
    });
    void Promise.all([drained, this.done]).then(() => {
      this.isOver = true;
    });
  }

  /** The newest output, read or not. */
  get tail(): string {
    return plain(this.#tail);
  }

  /** The output since the last call. */
  read(): string {
    const text = plain(clipMiddle(this.#unread, MAX_UNREAD_CHARS));
    this.#unread = "";
    return text;
  }

  async #collect(stream: ReadableStream<Uint8Array>): Promise<void> {
    const decoder = new TextDecoder();
    for await (const bytes of stream) {
      const text = decoder.decode(bytes, { stream: true });
      const recent = this.#tail + text;
      this.#tail = sliceWhole(recent, recent.length - TAIL_CHARS);
      this.#unread += text;
      // Clipped at twice the limit, so that the copying stays linear in the output.
      if (this.#unread.length <= 2 * MAX_UNREAD_CHARS) continue;
      this.#unread = clipMiddle(this.#unread, MAX_UNREAD_CHARS);
      await delay(FLOOD_PAUSE_MS);
    }
  }
}

function plain(output: string): string {
  return stripVTControlCharacters(output).replaceAll("\r\n", "\n").replaceAll("\0", "");
}

/** The commands of one agent. None outlives it. */
export class Jobs {
  /** Those that the model can still ask about. */
  readonly #listed = new Map<string, Job>();
  #started: Job[] = [];
  #count = 0;
  #closed = false;

  constructor(private readonly runner: Runner) {}

  async start(command: string): Promise<Job> {
    const running = [...this.#listed.values()].filter((job) => !job.exit).map((job) => job.id);
    if (running.length >= MAX_RUNNING_JOBS) {
      throw new AppError("too_large", `Too many jobs are running (${running.join(", ")}). End one with job_kill.`);
    }
    // One pipe keeps errors in order with the output around them.
    const options = { args: ["-c", `exec 2>&1; ${command}`], env: UNATTENDED };
    const process = await this.runner.spawn({ ...options, command: "bash" }).catch((error: unknown) => {
      if (error instanceof AppError && error.code === "not_found")
        return this.runner.spawn({ ...options, command: "sh" });
      throw error;
    });
    const job = new Job(`job-${++this.#count}`, process);
    this.#started = [
      ...this.#started.filter((old, at, all) => !old.isOver || at >= all.length - MAX_FINISHED_JOBS),
      job,
    ];
    // A command that has already exited has closed its end.
    process.stdin.close().catch(() => {});
    if (this.#closed) await process.kill();
    return job;
  }

  /** Makes a job that is still running available to `get`. */
  list(job: Job): void {
    this.#listed.set(job.id, job);
  }

  get(id: string): Job {
    const job = this.#listed.get(id);
    if (job) return job;
    const known = [...this.#listed.keys()].join(", ") || "none";
    throw new AppError(
      "not_found",
      `There is no job ${id}. Jobs end when the agent is restarted. Known jobs: ${known}.`,
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#started.map((job) => job.process.kill()));
  }
}
