import { AgentError, messageOf } from "@/lib/errors";
import type { Answer } from "@/lib/session/inputs";
import { asideText } from "@/lib/session/message";
import type {
  AgentContext,
  Author,
  Failure,
  Outcome,
  Question,
  ToolKind,
  Turn,
  TurnChanges,
  UserMessage,
} from "@/lib/session/types";
import type { AgentHost, AgentUpdate, PermissionRequest, PermissionResult } from "@/server/agents/types";
import type { TurnRef } from "@/server/checkpoints/types";
import type { Deps } from "@/server/services";
import { unlessStranded } from "@/server/workspaces/unless-stranded";
import { activityOf, isAccountedFor, WRITING_KINDS } from "./activity";
import type { AgentSlot, Lease } from "./agent-slot";
import { buildMessages, type LeadIn, leadIn } from "./compose";
import type { SessionLog } from "./log";
import type { Pacer } from "./pacer";
import type { Recipes } from "./recipes";
import { Recorder } from "./recorder";
import { Requests } from "./requests";
import type { SessionStore } from "./store";
import { openTurn } from "./summary";

/** How long an agent has to settle after Stop before it is closed. */
const STOP_GRACE_MS = 3000;

const NO_CHANGES: TurnChanges = { files: [], total: 0, gap: null };
const UNSEEN_CHANGES = {
  ...NO_CHANGES,
  gap: "The workspace's pod was not running, so this turn's changes are not listed.",
};

export type TurnDeps = Deps<"workspaces" | "checkpoints" | "prompts" | "policy" | "extensions" | "backends" | "log"> & {
  pacer: Pacer;
};

export interface TurnSession {
  log: SessionLog;
  store: SessionStore;
  slot: AgentSlot;
  recipes: Recipes;
}

interface TurnResult {
  outcome: Outcome;
  context: AgentContext | null;
  changes: TurnChanges | null;
}

/** One turn, from its stored message to its result. It is the agent's host for that long. */
export class RunningTurn implements AgentHost {
  readonly #abort = new AbortController();
  readonly #recorder: Recorder;
  readonly #requests: Requests;
  readonly #ref: TurnRef;
  #stoppedAs: "stopped" | "interrupted" = "stopped";
  /** Null for as long as the agent cannot have written anything. */
  #checkpoint: Promise<void> | null = null;
  /** Set once the prompt has gone to the agent. */
  #prompted: { lease: Lease; lead: LeadIn } | null = null;
  #prompting: Promise<unknown> = Promise.resolve();
  #over = false;

  constructor(
    private readonly deps: TurnDeps,
    private readonly session: TurnSession,
    private readonly turn: Turn,
  ) {
    const { id, workspaceId } = session.log.state.head;
    this.#ref = { workspaceId, sessionId: id, turnId: turn.id };
    this.#recorder = new Recorder(session.log, deps.pacer, deps.workspaces.get(workspaceId).root);
    this.#requests = new Requests(session.log, this.#recorder, deps.policy);
  }

  /** `messages` are the turn's own, with the text of silent ones. Never rejects, and ends soon after `stop`. */
  async run(messages: UserMessage[]): Promise<TurnResult> {
    const { slot } = this.session;
    slot.turn = this;
    const outcome = await Promise.race([this.#converse(messages), this.#abandoned()]).catch(
      (error: unknown): Outcome => ({ reason: "failed", failure: this.#explain(error) }),
    );
    this.#over = true;
    slot.turn = null;
    this.#requests.cancel();
    this.#recorder.close();
    const stopped = this.#abort.signal.aborted;
    const context = this.#remember();
    const settle = async (): Promise<TurnChanges> => {
      if (outcome === null) await slot.release();
      return this.#checkpoint?.then(() => this.#endCheckpoint()) ?? NO_CHANGES;
    };
    const settled = await unlessStranded(settle(), this.deps.workspaces, this.#ref.workspaceId, this.#abort.signal);
    const changes = settled ?? (this.#prompted ? UNSEEN_CHANGES : NO_CHANGES);
    return { outcome: outcome === null || stopped ? { reason: this.#stoppedAs } : outcome, context, changes };
  }

  stop(as: "stopped" | "interrupted"): void {
    if (this.#abort.signal.aborted) return;
    this.#stoppedAs = as;
    this.session.log.patch({ phase: "stopping", progress: null });
    this.#requests.cancel();
    this.#abort.abort();
  }

  answer(requestId: string, answer: Answer, by: Author): boolean {
    return this.#requests.answer(requestId, answer, by);
  }

  /** Hands an aside to the agent. False if it cannot take one now. */
  async steer(message: UserMessage): Promise<boolean> {
    await this.#prompting.catch(() => {});
    const agent = this.#prompted?.lease.agent;
    if (!agent?.steer) return false;
    const { parts } = await buildMessages(this.deps.prompts, this.#ref.workspaceId, [message]);
    if (this.#over || this.#abort.signal.aborted || !(await agent.steer(parts))) return false;
    this.#recorder.add({
      type: "aside",
      id: message.id,
      message: { ...message, text: asideText(message.text) ?? message.text },
    });
    return true;
  }

  emit(update: AgentUpdate): void {
    const { log } = this.session;
    if (update.type === "progress") log.patch({ progress: update.text });
    else if (log.state.head.progress !== null && update.type !== "usage") log.patch({ progress: null });
    if (update.type === "text" || update.type === "thought")
      this.#recorder.text(update.type, update.text, update.messageId);
    if (update.type === "tool") this.#recorder.tool(update.call);
    if (update.type === "tool") this.#expectWrite(update.call.kind);
    if (update.type === "notice") this.#recorder.notice(update.level, update.text);
    if (update.type === "plan") log.patch({ plan: update.entries });
    if (update.type === "usage") log.append({ type: "usage_added", usage: update.usage });
  }

  requestPermission(request: PermissionRequest): Promise<PermissionResult> {
    return this.#requests.permission(request);
  }

  ask(questions: Question[]): Promise<string[][] | null> {
    return this.#requests.questions(questions);
  }

  checkpointed(): Promise<void> {
    this.#checkpoint ??= this.deps.checkpoints.begin(this.#ref, this.#abort.signal);
    return this.#checkpoint;
  }

  /** Lets the capture overlap the rest of the model's call, and the wait for permission. */
  #expectWrite(kind: ToolKind | undefined): void {
    if (this.#checkpoint || this.#abort.signal.aborted) return;
    if (kind && WRITING_KINDS.has(kind)) void this.checkpointed();
    else this.deps.checkpoints.warm(this.#ref.workspaceId);
  }

  #endCheckpoint(): Promise<TurnChanges> {
    const turn = openTurn(this.session.log.state) ?? this.turn;
    // An agent that tells us before each write changes no file behind our back.
    const wroteOnlyNamed = this.#prompted?.lease.backend.abilities.awaitsCheckpoint && turn.parts.every(isAccountedFor);
    return this.deps.checkpoints.end(this.#ref, { ...activityOf(turn), wroteOnlyNamed });
  }

  async #converse(messages: UserMessage[]): Promise<Outcome> {
    const preparing = this.#prepare(messages);
    this.#prompting = preparing;
    return { reason: await (await preparing).reply };
  }

  /** Resolves as soon as the prompt is with the agent. */
  async #prepare(messages: UserMessage[]): Promise<{ reply: ReturnType<Lease["agent"]["prompt"]> }> {
    const { log, store, slot, recipes } = this.session;
    const { signal } = this.#abort;
    await log.flushed();
    signal.throwIfAborted();
    const { awaitsCheckpoint } = this.deps.backends.get(this.turn.config.backend).abilities;
    const checkpoint = awaitsCheckpoint ? null : this.checkpointed();
    const { overrides } = await recipes.of(this.turn.config);
    const [lease, built] = await Promise.all([
      slot.acquire(),
      buildMessages(this.deps.prompts, this.#ref.workspaceId, messages, overrides.user_prompt),
    ]);
    await lease.agent.admit?.();
    const lead = await leadIn(this.deps.prompts, store, log.state.head, this.turn, lease, () => this.#brief(messages));
    await checkpoint;
    signal.throwIfAborted();
    if (lead.notice) this.#recorder.notice("info", lead.notice);
    for (const warning of built.warnings) this.#recorder.notice("warning", warning);
    log.patch({ phase: "running", promptedTurnId: this.turn.id });
    await log.flushed();
    signal.throwIfAborted();
    this.#prompted = { lease, lead };
    const { mode, model } = this.turn.config;
    const silent = messages.some(({ visibility }) => visibility === "silent");
    const shown = messages.filter(({ visibility }) => visibility === "visible").map(({ text }) => text);
    const titleFrom = (this.turn.index === 0 && !log.state.head.named && shown.join("\n")) || null;
    return {
      reply: lease.agent.prompt({ parts: [...lead.parts, ...built.parts], mode, model, silent, titleFrom, signal }),
    };
  }

  /** A briefing that fails is left out, and the chat says so. */
  async #brief(messages: UserMessage[]): Promise<(string | null)[]> {
    const { definition } = await this.session.recipes.of(this.turn.config);
    const message = messages.map(({ text }) => text).join("\n");
    const opening = { session: this.session.log.state.head, message, options: definition.extension_options ?? {} };
    const leaveOut = (error: unknown): null => {
      if (!this.#over) this.#recorder.notice("warning", `The agent starts without some context. ${messageOf(error)}`);
      return null;
    };
    return Promise.all([...this.deps.extensions.briefings].map((briefing) => briefing(opening).catch(leaveOut)));
  }

  /** Resolves when a stopped turn has waited long enough for its agent. */
  #abandoned(): Promise<null> {
    return new Promise((resolve) => {
      this.#abort.signal.addEventListener("abort", () =>
        setTimeout(resolve, this.#prompted ? STOP_GRACE_MS : 0, null).unref(),
      );
    });
  }

  #remember(): AgentContext | null {
    if (!this.#prompted) return null;
    const { lease, lead } = this.#prompted;
    const { cursor } = lease.agent;
    if (cursor !== null && lead.caughtUp) {
      lease.primed = lead.primed;
      return this.session.slot.advance(lease, this.turn, cursor);
    }
    // What it remembers now is not a point in the history, so the next turn starts another.
    void this.session.slot.release();
    return null;
  }

  #explain(error: unknown): Failure {
    if (error instanceof AgentError) return error.failure;
    if (!this.#abort.signal.aborted) this.deps.log.warn({ err: error }, "A turn failed");
    return { kind: "other", message: messageOf(error), advice: "Try again, or choose another agent." };
  }
}
