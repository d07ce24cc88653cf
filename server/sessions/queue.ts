import { AppError } from "@/lib/errors";
import { MAX_QUEUED_MESSAGES } from "@/lib/session/limits";
import { isSlashCommand } from "@/lib/session/message";
import type { Author, UserMessage } from "@/lib/session/types";
import type { SessionLog } from "./log";

/** The messages that wait for a turn. They live in the log; this decides which go next. */
export class MessageQueue {
  /** Ids that go next even though the queue is paused, and ahead of the rest. */
  readonly #urgent = new Set<string>();
  /** Ids being handed to the running agent. They must not be sent a second way meanwhile. */
  readonly #held = new Set<string>();

  constructor(
    private readonly log: SessionLog,
    /** In a team a turn runs on its author's keys and budget, so different people's messages stay apart. */
    private readonly turnPerAuthor: boolean,
  ) {}

  add(message: UserMessage): void {
    if (this.log.state.head.queue.length >= MAX_QUEUED_MESSAGES) {
      throw new AppError(
        "too_large",
        `The queue holds at most ${MAX_QUEUED_MESSAGES} messages. Wait for the turn to end.`,
      );
    }
    this.log.append({ type: "message_queued", message });
  }

  edit(id: string, text: string, by: Author): void {
    const message = this.#find(id);
    if (this.turnPerAuthor && message.author.id !== by.id)
      throw new AppError(
        "forbidden",
        `Only ${message.author.name} can edit this message, since it runs in their name.`,
      );
    if (message.visibility === "silent") throw new AppError("conflict", "A silent message cannot be edited.");
    if (!text.trim() && message.attachments.length === 0)
      throw new AppError("bad_request", "A message cannot be blank. Remove it instead.");
    this.log.append({ type: "queued_message_edited", id, text });
  }

  remove(ids: string[]): void {
    this.log.append({ type: "messages_dequeued", ids });
  }

  putFirst(id: string): void {
    this.#urgent.add(this.#find(id).id);
  }

  /** Keeps a message out of the next turn while `deliver` runs, and removes it if that succeeds. */
  async tryDelivery(id: string, deliver: () => Promise<boolean>): Promise<void> {
    this.#held.add(id);
    try {
      if (await deliver()) this.remove([id]);
    } finally {
      this.#held.delete(id);
    }
  }

  /** The messages to merge into the next turn. A slash command goes alone, and others only with their like. */
  next(): UserMessage[] {
    const { head } = this.log.state;
    const { queue, queuePaused, commands } = head;
    const free = queue.filter(({ id }) => !this.#held.has(id));
    const urgent = free.filter(({ id }) => this.#urgent.has(id));
    const waiting = urgent.length > 0 || queuePaused ? urgent : free;
    const kindOf = ({ id, text, author, visibility, config = head.config }: UserMessage): string =>
      isSlashCommand(text, commands)
        ? id
        : JSON.stringify([
            this.turnPerAuthor && author.id,
            visibility === "silent",
            config.backend,
            config.model,
            config.mode,
            config.recipeId,
          ]);
    const [first] = waiting;
    const end = first ? waiting.findIndex((message) => kindOf(message) !== kindOf(first)) : 0;
    const batch = end < 0 ? waiting : waiting.slice(0, end);
    for (const { id } of batch) this.#urgent.delete(id);
    return batch;
  }

  #find(id: string): UserMessage {
    const message = this.log.state.head.queue.find((queued) => queued.id === id);
    if (!message || this.#held.has(id))
      throw new AppError("conflict", "That message has already been sent or removed.");
    return message;
  }
}
