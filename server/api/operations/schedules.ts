import { z } from "zod";
import { type Schedule, scheduleSchema, timingSchema } from "@/lib/automation/schema";
import { AppError } from "@/lib/errors";
import { authorize } from "@/server/auth/authorize";
import { optionalId } from "@/server/chat-api/request";
import type { Context } from "../trpc";
import { type Operation, operation } from "./operation";

/** A job that names no type can read but not change anything. */
const DEFAULT_TYPE = "researcher";

const { shape } = scheduleSchema;
const inProject = z.strictObject({ project_id: optionalId.describe("The default is the folder given at start.") });
const oneJob = inProject.extend({ id: z.string() });
const fields = z.strictObject({
  name: shape.name,
  prompt: shape.prompt,
  schedule: timingSchema,
  enabled: shape.enabled.unwrap().optional(),
  agent_type: shape.agent_type.unwrap().optional().describe(`The default is ${DEFAULT_TYPE}.`),
  mode: shape.mode.unwrap().optional(),
  visibility: shape.visibility.unwrap().optional(),
});
const time = z.iso.datetime().nullable();
const jobSchema = fields.extend({
  id: z.string(),
  next_run_at: time,
  last_run_at: time,
  last_status: z.string().nullable(),
});
type Job = z.infer<typeof jobSchema>;
const savedSchema = z.object({ success: z.literal(true), job: jobSchema });

type Project = Pick<Context, "services" | "actor"> & { workspaceId: string };

function inWorkspace<Input extends z.infer<typeof inProject>>(
  route: Pick<Operation<Input>, "method" | "path" | "summary" | "input" | "output">,
  handle: (input: Omit<Input, "project_id">, project: Project) => Promise<object>,
): Operation {
  const right = route.method === "GET" ? "view" : "run";
  return operation<Input>({
    ...route,
    right,
    tag: "Schedules",
    scope: "workspace",
    handle({ project_id, ...input }, { services, actor }) {
      const workspaceId = project_id || services.workspaces.home.id;
      authorize(actor, right, workspaceId);
      return handle(input, { services, actor, workspaceId: services.workspaces.get(workspaceId).id });
    },
  });
}

function timeOf(at: number | null | undefined): string | null {
  return at ? new Date(at).toISOString() : null;
}

async function jobsOf({ services, workspaceId }: Project): Promise<Job[]> {
  return (await services.automations.list(workspaceId)).flatMap(({ id, plan, nextRunAt, lastRun }) => {
    if (plan.kind !== "schedule") return [];
    const { kind, timing, ...rest } = plan;
    const last = { last_run_at: timeOf(lastRun?.startedAt), last_status: lastRun?.status ?? null };
    return { id, ...rest, schedule: timing, next_run_at: timeOf(nextRunAt), ...last };
  });
}

async function jobOf(project: Project, id: string): Promise<Job> {
  const job = (await jobsOf(project)).find((candidate) => candidate.id === id);
  if (!job) throw new AppError("not_found", `There is no schedule "${id}" in this project.`);
  return job;
}

async function save(project: Project, job: z.infer<typeof fields> & { id?: string }): Promise<object> {
  const { schedule, agent_type = DEFAULT_TYPE } = job;
  const plan: Schedule = scheduleSchema.strip().parse({ ...job, kind: "schedule", timing: schedule, agent_type });
  const id = await project.services.automations.save(project.workspaceId, job.id, plan, project.actor);
  return { success: true, job: await jobOf(project, id) };
}

const jobsPath = "/api/cron/jobs";
const jobPath = `${jobsPath}/{id}`;

export const scheduleOperations: Operation[] = [
  inWorkspace(
    {
      method: "GET",
      path: jobsPath,
      summary: "List the schedules",
      input: inProject,
      output: z.object({ jobs: z.array(jobSchema) }),
    },
    async (_, project) => ({ jobs: await jobsOf(project) }),
  ),
  inWorkspace(
    {
      method: "POST",
      path: jobsPath,
      summary: "Create a schedule, which runs as you",
      input: inProject.extend(fields.shape),
      output: savedSchema,
    },
    (job, project) => save(project, job),
  ),
  inWorkspace(
    { method: "GET", path: jobPath, summary: "One schedule", input: oneJob, output: z.object({ job: jobSchema }) },
    async ({ id }, project) => ({ job: await jobOf(project, id) }),
  ),
  inWorkspace(
    {
      method: "PUT",
      path: jobPath,
      summary: "Change the fields given. It then runs as you.",
      input: oneJob.extend(fields.partial().shape),
      output: savedSchema,
    },
    async (change, project) => save(project, { ...(await jobOf(project, change.id)), ...change }),
  ),
  inWorkspace(
    {
      method: "DELETE",
      path: jobPath,
      summary: "Delete a schedule. Its sessions stay.",
      input: oneJob,
      output: z.object({ success: z.literal(true) }),
    },
    async ({ id }, project) => {
      await jobOf(project, id);
      await project.services.automations.remove(project.workspaceId, id);
      return { success: true };
    },
  ),
  inWorkspace(
    {
      method: "POST",
      path: `${jobPath}/run`,
      summary: "Run it now, as you",
      input: oneJob,
      output: z.object({ success: z.literal(true), run_id: z.string() }),
    },
    async ({ id }, project) => {
      await jobOf(project, id);
      return {
        success: true,
        run_id: await project.services.automations.runNow(project.workspaceId, id, "", project.actor),
      };
    },
  ),
  inWorkspace(
    {
      method: "GET",
      path: "/api/cron/output/{id}",
      summary: "A schedule's runs, newest first. Each one's session holds its whole reply.",
      input: oneJob,
      output: z.object({
        runs: z.array(
          z.object({
            run_id: z.string(),
            status: z.string(),
            started_at: time,
            ended_at: time,
            session_id: z.string().nullable(),
            note: z.string(),
          }),
        ),
      }),
    },
    async ({ id }, project) => {
      await jobOf(project, id);
      const runs = await project.services.automations.history(project.workspaceId, id);
      return {
        runs: runs.map((run) => ({
          run_id: run.id,
          status: run.status,
          started_at: timeOf(run.startedAt),
          ended_at: timeOf(run.endedAt),
          session_id: run.sessionId ?? null,
          note: run.note,
        })),
      };
    },
  ),
  inWorkspace(
    {
      method: "GET",
      path: "/api/cron/status",
      summary: "How many schedules there are, and when the next is due",
      input: inProject,
      output: z.object({ total: z.number(), enabled: z.number(), next_run_at: time }),
    },
    async (_, project) => {
      const jobs = await jobsOf(project);
      const [next = null] = jobs.flatMap(({ next_run_at }) => next_run_at ?? []).sort();
      return { total: jobs.length, enabled: jobs.filter(({ enabled }) => enabled).length, next_run_at: next };
    },
  ),
];
