import { nanoid } from "nanoid";
import type { Turn, UserMessage } from "@/lib/session/types";
import { activityOf } from "./activity";
import type { MessageQueue } from "./queue";
import { openTurn } from "./summary";
import { RunningTurn, type TurnDeps, type TurnSession } from "./turn";

/** Takes a session's messages from its queue to its agent, one turn at a time. */
export class Dispatcher {
  /** The log holds silent messages without their content. */
  readonly silent = new Map<string, UserMessage>();
  #running: { turn: RunningTurn; ended: Promise<void> } | null = null;
  /** Send now stops a turn without pausing the queue. */
  #keepQueueGoing = false;
  #closed = false;

  constructor(
    private readonly deps: TurnDeps,
    private readonly session: TurnSession,
    private readonly queue: MessageQueue,
  ) {}

  get turn(): RunningTurn | null {
    return this.#running?.turn ?? null;
  }

  /** Settles whatever a killed server left open. */
  async recover(): Promise<void> {
    const { log } = this.session;
    const { id, workspaceId, queue } = log.state.head;
    const lost = queue.filter(({ visibility }) => visibility === "silent").map((message) => message.id);
    if (lost.length > 0) this.queue.remove(lost);
    const turn = openTurn(log.state);
    if (!turn) return log.patch({ phase: "idle", queuePaused: log.state.head.queue.length > 0 });
    const changes = await this.deps.checkpoints.end({ workspaceId, sessionId: id, turnId: turn.id }, activityOf(turn));
    log.append({ type: "turn_ended", outcome: { reason: "interrupted" }, context: null, changes, at: Date.now() });
  }

  /** Does nothing while a turn runs, or if no message is due. */
  startNext(): void {
    const { log } = this.session;
    if (this.#closed || log.state.head.phase !== "idle") return;
    const messages = this.queue.next();
    if (messages.length === 0) return;
    log.append({ type: "turn_started", id: nanoid(), messages, at: Date.now() });
    const turn = new RunningTurn(this.deps, this.session, openTurn(log.state) as Turn);
    const whole = messages.map((message) => this.silent.get(message.id) ?? message);
    for (const { id } of messages) this.silent.delete(id);
    const ended = turn.run(whole).then((result) => {
      this.#running = null;
      log.append({ type: "turn_ended", ...result, at: Date.now() });
      if (this.#keepQueueGoing) log.patch({ queuePaused: false });
      this.#keepQueueGoing = false;
      this.startNext();
    });
    this.#running = { turn, ended };
  }

  /** Stops the running turn for a queued message. */
  sendNow(id: string): void {
    this.queue.putFirst(id);
    this.#keepQueueGoing = this.turn !== null && !this.session.log.state.head.queuePaused;
    this.turn?.stop("stopped");
    this.startNext();
  }

  /** Offers a queued aside to the running turn. */
  steer(message: UserMessage): void {
    const { turn } = this;
    void this.queue
      .tryDelivery(message.id, async () => (await turn?.steer(message)) ?? false)
      .catch((error: unknown) => this.deps.log.warn({ err: error }, "An aside stays queued"))
      .then(() => this.startNext());
  }

  async endTurn(as: "stopped" | "interrupted"): Promise<void> {
    while (this.#running) {
      this.#running.turn.stop(as);
      await this.#running.ended;
    }
  }

  /** No further turn starts. */
  close(): void {
    this.#closed = true;
  }
}
