import { downstreamOf, rejectTargets } from "@/lib/automation/graph";
import type { WorkflowNode } from "@/lib/automation/schema";
import type { NodeState, Run } from "@/lib/automation/types";
import { AppError, messageOf } from "@/lib/errors";
import type { Author } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import { type NodeDeps, type NodeResult, runAgent, runScript, SUSPENDED } from "./nodes";

export type ExecutionDeps = NodeDeps & Deps<"team" | "log">;

/** One run under way. Each change is decided at once and stored before any node acts on it. */
export class Execution {
  readonly #jobs = new Map<string, AbortController>();
  #suspended = false;

  constructor(
    private readonly deps: ExecutionDeps,
    readonly run: Run,
    private readonly save: () => Promise<void>,
  ) {
    // A script that a restart cut off may have done a part of its work, or all, so a person says whether it runs again.
    for (const { id, type } of run.nodes) {
      if (type === "script" && this.#state(id).status === "running") this.#state(id).status = "waiting";
    }
  }

  /** Starts every node that is ready, and takes up those that a restart left running. */
  async advance(): Promise<void> {
    const { run } = this;
    if (this.#suspended) return;
    if (run.status === "running") {
      for (const node of run.nodes) {
        const state = this.#state(node.id);
        if (state.status !== "pending" || !node.after.every((id) => this.#state(id).status === "succeeded")) continue;
        state.status = node.type === "approval" ? "waiting" : "running";
        state.attempt++;
        if (node.type === "agent") state.sessionId = `${run.id}-${node.id}`;
      }
      if (run.nodes.every(({ id }) => this.#state(id).status === "succeeded")) this.#end("succeeded");
    }
    await this.save();
    for (const node of run.nodes) {
      if (!this.#suspended && this.#state(node.id).status === "running" && !this.#jobs.has(node.id)) {
        this.#execute(node).catch((error: unknown) => this.deps.log.error({ err: error }, "Could not store a run"));
      }
    }
  }

  /** A refusal with a comment sends the nearest agent node back to work. One without ends the run. */
  async decide(
    nodeId: string,
    { approved, comment }: { approved: boolean; comment: string },
    by: Author,
  ): Promise<void> {
    const state = Object.hasOwn(this.run.states, nodeId) ? this.#state(nodeId) : null;
    if (state?.status !== "waiting") throw new AppError("conflict", "That approval has already been answered.");
    const [target] = rejectTargets(this.run.nodes, nodeId);
    if (approved && this.run.nodes.some(({ id, type }) => id === nodeId && type === "script")) state.status = "pending";
    else if (!approved && comment && target) this.#sendBack(target, `${by.name}: ${comment}`);
    else
      this.#settle(nodeId, {
        outcome: approved ? "succeeded" : "failed",
        output: `${approved ? "Approved" : "Refused"} by ${by.name}. ${comment}`.trim(),
      });
    await this.advance();
  }

  /** Notes what a node's agent asks for. It takes effect when that agent's turn ends. */
  async requestRejection(sessionId: string, reason: string, wanted: string | undefined): Promise<string> {
    const node = this.run.nodes.find(
      ({ id }) => this.#state(id).sessionId === sessionId && this.#state(id).status === "running",
    );
    if (node?.type !== "agent") throw new AppError("conflict", "This session's workflow node is not running.");
    const state = this.#state(node.id);
    const targets = rejectTargets(this.run.nodes, node.id);
    const target = wanted || targets[0] || "";
    if (!targets.includes(target))
      throw new AppError("bad_request", `target_node_id must be one of ${targets.join(", ")}.`);
    if (state.rejection) throw new AppError("conflict", "You have already sent work back in this attempt.");
    state.rejection = { target, reason };
    await this.save();
    return state.rejections < node.max_reject_count
      ? `"${target}" will do its work again. End your turn now.`
      : "The limit for sending work back is reached, so the workflow will fail with your reason. End your turn now.";
  }

  async cancel(): Promise<void> {
    this.#end("cancelled");
    await this.save();
  }

  /** The server is stopping. The run stays as stored, for the next start. */
  suspend(): void {
    this.#suspended = true;
    for (const job of this.#jobs.values()) job.abort(SUSPENDED);
  }

  async #execute(node: WorkflowNode): Promise<void> {
    const job = new AbortController();
    this.#jobs.set(node.id, job);
    const state = this.#state(node.id);
    const result = await this.#work(node, state, job.signal).catch(
      (error: unknown): NodeResult => ({ outcome: "failed", output: messageOf(error) }),
    );
    if (job.signal.aborted) return;
    this.#jobs.delete(node.id);
    this.#conclude(node, state, result);
    await this.advance();
  }

  async #work(node: WorkflowNode, state: NodeState, signal: AbortSignal): Promise<NodeResult> {
    const { run, deps } = this;
    if (deps.team && !deps.team.roster.can(run.owner.id, "run", run.workspaceId)) {
      throw new AppError("forbidden", `${run.owner.name} no longer has the right to run anything in this workspace.`);
    }
    if (node.type === "approval") throw new Error("An approval waits for a person.");
    return node.type === "agent"
      ? runAgent(deps, { run, node, state, signal })
      : runScript(deps, { run, node, state, signal });
  }

  #conclude(node: WorkflowNode, state: NodeState, result: NodeResult): void {
    const [nearest = ""] = rejectTargets(this.run.nodes, node.id);
    const failedScript = node.type === "script" && node.enable_reject_upstream && result.outcome === "failed";
    const rejection = failedScript ? { target: nearest, reason: result.output } : state.rejection;
    if (!rejection || node.type === "approval") {
      this.#settle(node.id, result);
    } else if (state.rejections < node.max_reject_count) {
      state.rejections++;
      this.#sendBack(rejection.target, `From ${node.id}: ${rejection.reason}`);
    } else {
      this.#settle(node.id, {
        outcome: "failed",
        output: `It has sent the work back ${state.rejections} times, which is its limit. ${rejection.reason}`,
      });
    }
  }

  #settle(id: string, { outcome, output }: NodeResult): void {
    const state = this.#state(id);
    if (outcome === "interrupted") {
      state.status = "pending";
      return;
    }
    Object.assign(state, { status: outcome, output, feedback: undefined });
    if (outcome === "failed") this.#end("failed");
  }

  /** The node and everything that built on it start over. */
  #sendBack(target: string, feedback: string): void {
    for (const id of [target, ...downstreamOf(this.run.nodes, target)]) {
      this.#halt(id);
      Object.assign(this.#state(id), { status: "pending", output: "", rejection: undefined });
    }
    this.#state(target).feedback = feedback;
  }

  #end(status: Run["status"]): void {
    Object.assign(this.run, { status, endedAt: Date.now() });
    for (const [id, state] of Object.entries(this.run.states)) {
      this.#halt(id);
      if (state.status === "running" || state.status === "waiting") state.status = "cancelled";
    }
  }

  #halt(id: string): void {
    this.#jobs.get(id)?.abort();
    this.#jobs.delete(id);
  }

  #state(id: string): NodeState {
    return this.run.states[id] as NodeState;
  }
}
