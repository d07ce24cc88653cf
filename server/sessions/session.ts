import PQueue from "p-queue";
import type { Overrides } from "@/lib/agent-types/overrides";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Answer, MessageInput, SessionConfig } from "@/lib/session/inputs";
import { asideText } from "@/lib/session/message";
import { limitMode } from "@/lib/session/modes";
import type { Author, SessionHead, TaskResult, Turn, UserMessage } from "@/lib/session/types";
import { type Effective, masked } from "@/server/agent-types/effective";
import type { Extras } from "@/server/agent-types/recipe";
import type { UndoPreview } from "@/server/checkpoints/types";
import type { Deps } from "@/server/services";
import { AgentSlot } from "./agent-slot";
import { Dispatcher } from "./dispatcher";
import { History } from "./history";
import type { SessionLog } from "./log";
import { MessageQueue } from "./queue";
import { Recipes } from "./recipes";
import { type SessionStore, TURNS_PER_PAGE } from "./store";
import { openTurn, titleFrom } from "./summary";
import type { TurnDeps } from "./turn";

export type SessionDeps = TurnDeps & Deps<"config" | "agentTypes" | "sessionTools" | "secrets" | "uploads">;

export interface SendOptions {
  /** A retry: that turn and those after it are undone first. */
  replaces?: { turnId: string; force: string[] };
  /** A script's configuration. Without it the message runs on the session's. */
  overrides?: Overrides;
  /** It starts no turn: the queue is paused until a person resumes it. */
  hold?: boolean;
}

/** The commands that people give one session. Each resolves once its effect is stored. */
export class Session {
  /** Commands run one at a time, in the order they came. Stop and answers skip the line. */
  readonly #mailbox = new PQueue({ concurrency: 1 });
  readonly #slot: AgentSlot;
  readonly #queue: MessageQueue;
  readonly #history: History;
  readonly #recipes: Recipes;
  readonly #dispatcher: Dispatcher;
  readonly #stops = createEmitter();
  /** Fires when it is told to stop, whether or not a turn runs. Send now is no such stop. */
  readonly onStop = this.#stops.on;
  #drafted: string | null = null;

  constructor(
    private readonly deps: SessionDeps,
    readonly log: SessionLog,
    private readonly store: SessionStore,
  ) {
    this.#recipes = new Recipes(deps, log, store);
    this.#slot = new AgentSlot(deps, log, store, this.#recipes);
    this.#queue = new MessageQueue(log, deps.config.team === true);
    this.#history = new History(deps.checkpoints, log, store);
    this.#dispatcher = new Dispatcher(deps, { log, store, slot: this.#slot, recipes: this.#recipes }, this.#queue);
  }

  get head(): SessionHead {
    return this.log.state.head;
  }

  /** Whether it can be dropped from memory and loaded again later with nothing lost. */
  get isDormant(): boolean {
    return (
      !this.hasAgent && this.#mailbox.pending === 0 && this.#dispatcher.silent.size === 0 && this.log.viewers === 0
    );
  }

  get hasAgent(): boolean {
    return this.#dispatcher.turn !== null || !this.#slot.isEmpty;
  }

  /** Settles whatever a killed server left open. */
  recover(): Promise<void> {
    return this.#command(() => this.#dispatcher.recover());
  }

  warm(personId?: string): void {
    this.deps.checkpoints.warm(this.head.workspaceId);
    // Starting an agent after an undo can make it forget for good, and the person may still redo.
    if (this.head.phase !== "idle" || this.head.redoCount > 0) return;
    // A failure is reported by the message that needs the agent.
    this.#slot.acquire(personId).catch(() => {});
  }

  send(
    input: MessageInput & Pick<UserMessage, "requestId" | "fromSession">,
    { id, name }: Author,
    { replaces, overrides, hold }: SendOptions = {},
  ): Promise<void> {
    const sending = this.#command(async () => {
      if (!(asideText(input.text) ?? input.text).trim() && input.attachments.length === 0) {
        throw new AppError("bad_request", "A message needs text or an attachment.");
      }
      if (await this.store.hasReceipt(this.head.id, input.id)) return;
      this.#assertWorkspaceOpen();
      const latest = this.head.queue.findLast((queued) => queued.config)?.config ?? this.head.config;
      const keyOwner = this.deps.config.team && overrides?.model_provider?.api_key ? id : undefined;
      const config = overrides && (await this.#recipes.derive(latest, overrides, { keyOwner }));
      if (config) this.#checkMode(config);
      await this.deps.uploads.claim(this.head, input.attachments);
      if (replaces) await this.#history.undo(replaces.turnId, replaces.force);

      const whole: UserMessage = { ...input, author: { id, name }, at: Date.now(), config };
      const message = input.visibility === "silent" ? { ...whole, text: "", attachments: [] } : whole;
      this.log.keep();
      this.#queue.add(message);
      this.log.addReceipt(message.id);
      if (message !== whole) this.#dispatcher.silent.set(message.id, whole);
      if (!this.head.title) this.log.patch({ title: titleFrom(message) });
      if (hold) return this.log.patch({ queuePaused: true });
      // Someone who stops a turn and then types means the new message to run.
      if (!this.#dispatcher.turn || this.head.phase === "stopping") this.#queue.putFirst(message.id);
      else if (asideText(message.text) !== null && message.visibility === "visible") this.#dispatcher.steer(message);
      this.#dispatcher.startNext();
    });
    // A repeat of a stored message is never refused, not even on a full disk: its sender would send it anew.
    return sending.catch(async (error: unknown) => {
      if (!(await this.store.hasReceipt(this.head.id, input.id).catch(() => false))) throw error;
    });
  }

  /** Records what its agent reports as the result of the running turn. */
  async completeTask(result: TaskResult): Promise<void> {
    if (this.head.phase !== "running") throw new AppError("conflict", "No turn is running.");
    this.log.append({ type: "task_completed", result });
    await this.log.flushed();
  }

  async stop(): Promise<void> {
    this.#dispatcher.turn?.stop("stopped");
    this.#stops.emit();
    await this.log.flushed();
  }

  async answer(requestId: string, answer: Answer, { id, name }: Author): Promise<boolean> {
    const counted = this.#dispatcher.turn?.answer(requestId, answer, { id, name }) ?? false;
    await this.log.flushed();
    return counted;
  }

  configure(change: Partial<SessionConfig>): Promise<void> {
    return this.#command(async () => {
      // A draft is told its whole config again and again, and its type's choices must win each time.
      if (this.log.isDraft && JSON.stringify(change) === this.#drafted) return;
      this.#drafted = JSON.stringify(change);
      const base = this.log.isDraft ? { ...this.head.config, recipeId: undefined } : this.head.config;
      const config = await this.#recipes.change(base, change);
      this.#checkMode(config);
      const handedOver = config.backend !== this.head.config.backend;
      this.log.patch({ config, ...(handedOver && { commands: [], models: [], contextWindow: null }) });
    });
  }

  /** Makes it a sub-agent's or a workflow node's session. Call it before the first message. */
  extend(extras: Extras, overrides: Overrides = {}): Promise<void> {
    return this.#command(async () =>
      this.log.patch({ config: await this.#recipes.derive(this.head.config, overrides, extras) }),
    );
  }

  /** What the latest request changed about its agent. It may hold secrets. */
  async overrides(): Promise<Overrides> {
    return (await this.#recipes.of(this.head.config)).overrides;
  }

  /** The one person whom the key in `overrides` serves. */
  async keyOwner(): Promise<string | undefined> {
    return (await this.#recipes.of(this.head.config)).keyOwner;
  }

  /** What its agent is started with, secrets masked. */
  async describe(): Promise<{ config: SessionConfig } & Effective> {
    const { config } = this.head;
    return { config, ...masked(await this.#recipes.effective(config)) };
  }

  editQueued(id: string, text: string, by: Author): Promise<void> {
    return this.#command(() => this.#queue.edit(id, text, by));
  }

  removeQueued(ids: string[]): Promise<void> {
    return this.#command(() => {
      this.#queue.remove(ids);
      for (const id of ids) this.#dispatcher.silent.delete(id);
    });
  }

  sendQueuedNow(id: string): Promise<void> {
    return this.#command(() => {
      this.#assertWorkspaceOpen();
      this.#dispatcher.sendNow(id);
    });
  }

  resumeQueue(): Promise<void> {
    return this.#command(() => {
      this.#assertWorkspaceOpen();
      this.log.patch({ queuePaused: false });
      this.#dispatcher.startNext();
    });
  }

  previewUndo(turnId: string): Promise<UndoPreview> {
    return this.#history.preview(turnId);
  }

  undo(turnId: string, force: string[]): Promise<void> {
    return this.#command(() => this.#history.undo(turnId, force));
  }

  redo(all: boolean): Promise<string[]> {
    return this.#command(() => this.#history.redo(all));
  }

  rename(title: string): Promise<void> {
    return this.#command(() => this.log.patch({ title, named: true }));
  }

  /** Stops its turn and ends its agent. The next message resumes it. */
  releaseAgent(): Promise<void> {
    return this.#command(async () => {
      this.#stops.emit();
      await this.#dispatcher.endTurn("stopped");
      await this.#slot.release();
    });
  }

  async archive(archived: boolean): Promise<void> {
    if (archived) await this.releaseAgent();
    await this.#command(() => this.log.patch({ archived }));
  }

  turnsBefore(index: number): Promise<Turn[]> {
    const end = Math.min(index, this.log.stored.head.turnCount);
    return this.store.turns(this.head.id, end - TURNS_PER_PAGE, end);
  }

  async allTurns(): Promise<Turn[]> {
    const { stored } = this.log;
    const open = openTurn(stored);
    const settled = await this.store.turns(this.head.id, 0, open?.index ?? stored.head.turnCount);
    return open ? [...settled, open] : settled;
  }

  async blob(id: string): Promise<string> {
    const text = await this.store.blob(this.head.id, id);
    if (text === null) throw new AppError("not_found", "This session has no such output.");
    return text;
  }

  /** Ends its turn and its agent, and takes no more commands. */
  async close(as: "closed" | "deleted"): Promise<void> {
    this.#dispatcher.close();
    this.log.stopRetrying();
    await this.#mailbox.onIdle();
    await this.#dispatcher.endTurn("interrupted");
    await this.#slot.close();
    await this.log.close(as);
  }

  async #command<T>(work: () => T | Promise<T>): Promise<T> {
    return this.#mailbox.add(async () => {
      this.log.assertWritable();
      const result = await work();
      await this.log.flushed();
      return result;
    });
  }

  #checkMode({ mode }: SessionConfig): void {
    if (limitMode(mode, this.head.modeLimit) === mode) return;
    throw new AppError("forbidden", "A sub-agent cannot have a looser mode than its parent. Change the parent's mode.");
  }

  /** A session outlasts its workspace, but a turn that began without one would never end. */
  #assertWorkspaceOpen(): void {
    this.deps.workspaces.get(this.head.workspaceId);
  }
}
