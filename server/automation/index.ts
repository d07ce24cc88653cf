import { nanoid } from "nanoid";
import { graphProblem } from "@/lib/automation/graph";
import { nodeSchema, type Plan, type WorkflowNode } from "@/lib/automation/schema";
import type { Automation, Run, RunSummary } from "@/lib/automation/types";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Author } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import type { Execution, ExecutionDeps } from "./execution";
import { AutomationStore, KEPT_RUNS } from "./store";
import { registerNodeTools } from "./tools";

/** Timers drift, and stand still while the machine sleeps. */
const MAX_SLEEP_MS = 60_000;
const MAX_PER_WORKSPACE = 200;
const MAX_NOTE_CHARS = 200;

type Needs = ExecutionDeps & Deps<"db" | "lifetime" | "agentTypes" | "sessionTools">;

/** Schedules and workflows. A schedule's run is a workflow of one agent node, so both resume after a restart alike. */
export class Automations {
  readonly #store: AutomationStore;
  readonly #saved = new Map<string, Automation>();
  readonly #executions = new Map<string, Execution>();
  /** Automations with a run on its way or under way. Two would get in each other's way in the one folder. */
  readonly #busy = new Set<string>();
  readonly #changes = createEmitter();
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  readonly onChange = this.#changes.on;

  private constructor(private readonly deps: Needs) {
    this.#store = new AutomationStore(deps.db);
  }

  static async create(deps: Needs): Promise<Automations> {
    const automations = new Automations(deps);
    for (const automation of await automations.#store.automations()) automations.#saved.set(automation.id, automation);
    registerNodeTools(deps, (runId) => automations.#executions.get(runId));
    deps.agentTypes.addUsers(async (type) =>
      [...automations.#saved.values()]
        .filter((automation) => automations.#isOpen(automation) && typesOf(automation.plan).includes(type))
        .map(({ plan }) => `${plan.kind} "${plan.name}"`),
    );
    return automations;
  }

  /** Resumes what was under way, and starts keeping time. Call it once the server listens, since agents call back. */
  async start(): Promise<void> {
    this.deps.lifetime.onClose(() => {
      this.#closed = true;
      clearTimeout(this.#timer);
      for (const execution of this.#executions.values()) execution.suspend();
    });
    for (const run of await this.#store.runs("status", "running")) await this.#execute(run);
    this.#arm();
  }

  async list(workspaceId: string): Promise<(Automation & { lastRun: RunSummary | null })[]> {
    const own = [...this.#saved.values()].filter((automation) => automation.workspaceId === workspaceId);
    return Promise.all(
      own.map(async (automation) => ({
        ...automation,
        lastRun: (await this.history(workspaceId, automation.id, 1))[0] ?? null,
      })),
    );
  }

  async history(workspaceId: string, id: string, limit = KEPT_RUNS): Promise<RunSummary[]> {
    return (await this.#store.runs("automation_id", this.#get(workspaceId, id).id, limit)).map(summarize);
  }

  async run(workspaceId: string, runId: string): Promise<Run> {
    const [run] = await this.#store.runs("id", runId);
    if (run?.workspaceId !== workspaceId) throw new AppError("not_found", "There is no such run.");
    return run;
  }

  /** Resolves to its id. Whoever saves it becomes its owner, so nobody's words run with another's rights. */
  async save(workspaceId: string, id: string | undefined, plan: Plan, { id: ownerId, name }: Author): Promise<string> {
    if (id) this.#get(workspaceId, id);
    else if (
      [...this.#saved.values()].filter((other) => other.workspaceId === workspaceId).length >= MAX_PER_WORKSPACE
    ) {
      throw new AppError("too_large", `A workspace holds at most ${MAX_PER_WORKSPACE} schedules and workflows.`);
    }
    const problem = plan.kind === "workflow" && graphProblem(plan.nodes);
    if (problem) throw new AppError("bad_request", problem);
    for (const type of typesOf(plan)) this.deps.agentTypes.recipe(type);
    const nextRunAt = await nextRunOf(plan);
    if (plan.kind === "schedule" && plan.enabled && nextRunAt === null)
      throw new AppError("bad_request", "That time is past, or never comes.");
    const automation = { id: id ?? nanoid(12), workspaceId, owner: { id: ownerId, name }, plan, nextRunAt };
    await this.#keep(automation);
    return automation.id;
  }

  /** Its sessions stay. */
  async remove(workspaceId: string, id: string): Promise<void> {
    this.#saved.delete(this.#get(workspaceId, id).id);
    for (const execution of this.#executions.values()) if (execution.run.automationId === id) await execution.cancel();
    await this.#store.remove(id);
    this.#changes.emit();
  }

  /** Resolves to the run's id. It runs with the rights of whoever asks. */
  async runNow(workspaceId: string, id: string, input: string, { id: ownerId, name }: Author): Promise<string> {
    const automation = this.#get(workspaceId, id);
    if (this.#busy.has(id)) throw new AppError("conflict", `"${automation.plan.name}" is still running.`);
    return this.#begin(automation, input, { id: ownerId, name });
  }

  /** A run that is over is refused. */
  execution(workspaceId: string, runId: string): Execution {
    const execution = this.#executions.get(runId);
    if (execution?.run.workspaceId !== workspaceId) throw new AppError("conflict", "That run is over.");
    return execution;
  }

  #get(workspaceId: string, id: string): Automation {
    const automation = this.#saved.get(id);
    if (automation?.workspaceId !== workspaceId)
      throw new AppError("not_found", "There is no such schedule or workflow.");
    return automation;
  }

  /** A closed workspace keeps its schedules, at rest, for when it is opened again. */
  #isOpen({ workspaceId }: Automation): boolean {
    return this.deps.workspaces.list().some(({ id }) => id === workspaceId);
  }

  async #keep(automation: Automation, run?: Run): Promise<void> {
    this.#saved.set(automation.id, automation);
    await this.#store.save(automation, run);
    this.#changes.emit();
    this.#arm();
  }

  async #begin(automation: Automation, input: string, owner: Author): Promise<string> {
    const { id: automationId, workspaceId, plan } = automation;
    const skipped = this.#busy.has(automationId);
    this.#busy.add(automationId);
    const nodes = nodesOf(plan);
    const run: Run = {
      ...{ id: nanoid(12), automationId, workspaceId, name: plan.name, owner, input, nodes },
      states: Object.fromEntries(
        nodes.map(({ id }) => [id, { status: "pending", attempt: 0, output: "", rejections: 0 }]),
      ),
      status: skipped ? "skipped" : "running",
      startedAt: Date.now(),
      endedAt: null,
    };
    await this.#keep(automation, run).catch((error: unknown) => {
      if (!skipped) this.#busy.delete(automationId);
      throw error;
    });
    if (!skipped) await this.#execute(run);
    return run.id;
  }

  async #execute(run: Run): Promise<void> {
    this.#busy.add(run.automationId);
    const { Execution } = await import("./execution");
    if (this.#closed || !this.#saved.has(run.automationId)) return;
    const execution = new Execution(this.deps, run, async () => {
      if (run.status !== "running" && this.#executions.delete(run.id)) this.#busy.delete(run.automationId);
      await this.#store.updateRun(run);
      this.#changes.emit();
    });
    this.#executions.set(run.id, execution);
    await execution.advance();
  }

  #arm(): void {
    clearTimeout(this.#timer);
    const next = Math.min(...[...this.#saved.values()].map(({ nextRunAt }) => nextRunAt ?? Number.POSITIVE_INFINITY));
    if (this.#closed || !Number.isFinite(next)) return;
    this.#timer = setTimeout(
      () => {
        this.#fireDue()
          .catch((error: unknown) => this.deps.log.error({ err: error }, "A schedule could not start"))
          .finally(() => this.#arm());
      },
      Math.min(next - Date.now(), MAX_SLEEP_MS),
    );
  }

  /** However many occasions have passed, a schedule runs once for them all. */
  async #fireDue(): Promise<void> {
    for (const due of [...this.#saved.values()].filter(
      ({ nextRunAt }) => nextRunAt !== null && nextRunAt <= Date.now(),
    )) {
      const nextRunAt = await nextRunOf(due.plan);
      if (this.#saved.get(due.id) !== due || this.#closed) continue;
      const moved = { ...due, nextRunAt };
      await (this.#isOpen(due) ? this.#begin(moved, "", due.owner) : this.#keep(moved));
    }
  }
}

async function nextRunOf(plan: Plan): Promise<number | null> {
  if (plan.kind !== "schedule") return null;
  const next = (await import("./timing")).nextOccasion(plan.timing, Date.now());
  return plan.enabled ? next : null;
}

function nodesOf(plan: Plan): WorkflowNode[] {
  if (plan.kind === "workflow") return plan.nodes;
  const { agent_type, mode, visibility, prompt } = plan;
  return [
    nodeSchema.parse({
      id: "run",
      type: "agent",
      agent_type,
      mode,
      visibility,
      first_message: prompt,
      enable_complete_node_task: false,
    }),
  ];
}

function typesOf(plan: Plan): string[] {
  return nodesOf(plan).flatMap((node) => (node.type === "agent" ? [node.agent_type] : []));
}

function summarize({ id, status, startedAt, endedAt, states, input }: Run): RunSummary {
  const all = Object.values(states);
  const note = all.find((state) => state.status === "failed")?.output ?? (input || (all.at(-1)?.output ?? ""));
  const waiting = all.some((state) => state.status === "waiting");
  return { id, status, startedAt, endedAt, waiting, sessionId: all[0]?.sessionId, note: note.slice(0, MAX_NOTE_CHARS) };
}
