import { z } from "zod";
import { abortable, within } from "@/lib/waiting";
import type { Job } from "../jobs";
import { defineTool } from "./define";
import type { ToolContext, ToolResult } from "./types";

const DEFAULT_WAIT_SECONDS = 120;
const MAX_WAIT_SECONDS = 600;
/** Long enough for a background command to fail at once, or to print its address. */
const BACKGROUND_WAIT_SECONDS = 1;
const PROGRESS_MS = 250;

const seconds = z.number().min(0).max(MAX_WAIT_SECONDS);
const jobId = z.string().describe("As bash gave it, such as job-1");

export const bash = defineTool({
  name: "bash",
  description:
    "Run a shell command in the working folder. Each call starts a new shell with no terminal and no input, so cd and " +
    "variables do not carry over. A command that outlasts its timeout keeps running as a background job. " +
    "Use the file tools, not the shell, to read, search and edit.",
  kind: "execute",
  input: z.object({
    command: z.string().min(1),
    background: z.boolean().default(false).describe("For a server or a watcher: do not wait for it to end"),
    timeout_seconds: seconds.default(DEFAULT_WAIT_SECONDS),
  }),
  title: ({ command }) => command,
  async run({ command, background, timeout_seconds }, context) {
    await context.permit({ type: "execute", command });
    const job = await context.jobs.start(command);
    try {
      await follow(job, background ? BACKGROUND_WAIT_SECONDS : timeout_seconds, context);
    } catch (error) {
      await job.process.kill();
      throw error;
    }
    if (!job.exit) context.jobs.list(job);
    return report(job);
  },
});

export const jobOutput = defineTool({
  name: "job_output",
  description: "Read what a background job has printed since you last looked, and whether it has ended.",
  kind: "read",
  input: z.object({ id: jobId, wait_seconds: seconds.default(0).describe("Wait up to this long for it to end") }),
  title: ({ id }) => `Check ${id}`,
  waits: ({ wait_seconds }) => wait_seconds >= 5,
  async run({ id, wait_seconds }, context) {
    const job = context.jobs.get(id);
    await follow(job, wait_seconds, context);
    return report(job);
  },
});

export const jobKill = defineTool({
  name: "job_kill",
  description: "End a background job and everything it started.",
  kind: "execute",
  input: z.object({ id: jobId }),
  title: ({ id }) => `End ${id}`,
  async run({ id }, context) {
    const job = context.jobs.get(id);
    await job.process.kill();
    await abortable(job.done, context.signal);
    return report(job).text;
  },
});

/** Waits for the job to end, showing its newest output on the card. */
async function follow(job: Job, waitSeconds: number, context: ToolContext): Promise<void> {
  let shown = "";
  const timer = setInterval(() => {
    const output = job.tail;
    if (output !== shown) context.show({ output });
    shown = output;
  }, PROGRESS_MS);
  await within(waitSeconds * 1000, abortable(job.done, context.signal)).finally(() => clearInterval(timer));
}

function report(job: Job): ToolResult {
  const output = job.read().trimEnd();
  const { exit } = job;
  if (exit?.code === 0) return { text: output || "(No output. Exit code 0.)" };
  const ending = exit?.signal ? `Ended by ${exit.signal}.` : `Exit code ${exit?.code}.`;
  const status = exit ? ending : `Still running as ${job.id}. Use job_output to follow it, or job_kill to end it.`;
  return { text: `${output && `${output}\n`}[${status}]`, isError: exit !== null };
}
