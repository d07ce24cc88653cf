import { nanoid } from "nanoid";
import type { Logger } from "pino";
import { createEmitter } from "@/lib/emitter";
import { AppError, messageOf } from "@/lib/errors";
import { latest } from "@/lib/latest";
import type { HeadPatch, SessionEvent, SessionUpdate } from "@/lib/session/events";
import { reduce } from "@/lib/session/reducer";
import type { SessionState, Turn } from "@/lib/session/types";
import { untilStored } from "@/server/store/until-stored";
import type { Batch, Entry } from "./rows";
import { type SessionStore, TURNS_PER_PAGE } from "./store";

/** How far back a viewer can resume by number. One that is further behind gets a snapshot. */
const RECENT_EVENTS = 512;

type Pending = Omit<Batch, "from">;

/**
 * One session's events. `state` moves at once when an event is appended, so that each decision sees the last.
 * Viewers see an event only after it is stored.
 */
export class SessionLog {
  #state: SessionState;
  #stored: SessionState;
  #recent: SessionEvent[] = [];
  #batch: Pending = emptyBatch();
  #writing: Promise<void> = Promise.resolve();
  #scheduled = false;
  #failure: string | null = null;
  readonly #giveUp = new AbortController();
  /** A batch was given up, so nothing after it may be stored either. */
  #lost = false;
  #phase: "draft" | "open" | "closed" | "deleted";
  #viewers = 0;
  readonly #published = createEmitter();
  readonly #entries = createEmitter<Entry[]>();

  constructor(
    private readonly store: SessionStore,
    private readonly logger: Logger,
    state: SessionState,
    /** A draft lives in memory alone until `keep`. */
    draft: boolean,
  ) {
    this.#state = state;
    this.#stored = state;
    this.#phase = draft ? "draft" : "open";
  }

  get state(): SessionState {
    return this.#state;
  }

  /** The state as viewers know it. */
  get stored(): SessionState {
    return this.#stored;
  }

  get isDraft(): boolean {
    return this.#phase === "draft";
  }

  get viewers(): number {
    return this.#viewers;
  }

  /** After each write, and after each event of a draft. */
  readonly onPublish = this.#published.on;
  /** The events of each write, once they are stored. */
  readonly onStored = this.#entries.on;

  keep(): void {
    if (!this.isDraft) return;
    this.#phase = "open";
    this.#stored = this.#state;
    this.#batch.isNew = true;
  }

  /** Refuses a command that could not be stored. */
  assertWritable(): void {
    if (this.#phase === "deleted") throw new AppError("not_found", "This session was deleted.");
    if (this.#phase === "closed") throw new AppError("unavailable", "The server is stopping.");
    if (this.#failure) throw this.#cannotStore();
  }

  /** Events appended in the same tick are stored together, with that tick's receipts and blobs. */
  append(event: SessionEvent): void {
    const next = reduce(this.#state, event);
    this.#state =
      event.type === "turn_started" || event.type === "turn_restored"
        ? { ...next, turns: next.turns.slice(-TURNS_PER_PAGE) }
        : next;
    if (this.isDraft) this.#published.emit();
    if (this.#phase !== "open") return;
    this.#batch.entries.push({ event, state: this.#state });
    if (this.#scheduled) return;
    this.#scheduled = true;
    this.#writing = this.#writing.then(() => this.#write());
  }

  patch(patch: HeadPatch): void {
    const { head } = this.#state;
    const differs = Object.entries(patch).some(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(head[key as keyof HeadPatch]),
    );
    if (differs) this.append({ type: "head_changed", patch });
  }

  addReceipt(commandId: string): void {
    this.#batch.receipts.push(commandId);
  }

  addBlob(text: string): string {
    const id = nanoid();
    this.#batch.blobs.push({ id, text });
    return id;
  }

  /** Resolves once everything appended so far is stored. It rejects only after `stopRetrying`. */
  async flushed(): Promise<void> {
    await this.#writing;
    if (this.#lost) throw this.#cannotStore();
  }

  /** From now on a write that fails is given up, so that a session can be closed while the disk is full. */
  stopRetrying(): void {
    this.#giveUp.abort();
  }

  /** Refills the window of turns after an undo has emptied it. */
  showEarlier(turns: Turn[]): void {
    const widen = (state: SessionState): SessionState => ({ ...state, turns });
    this.#state = widen(this.#state);
    this.#stored = widen(this.#stored);
  }

  /** The viewer pulls, so one that stalls holds nothing but its number. */
  async *watch(
    afterSeq: number | null,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<{ seq: number; update: SessionUpdate }> {
    let seq = afterSeq;
    this.#viewers++;
    try {
      for await (const _ of latest(() => null, this.#published.on, signal)) {
        const state = this.#stored;
        if (this.#phase === "deleted") return yield { seq: state.seq + 1, update: { type: "deleted" } };
        const behind = seq === null ? Number.POSITIVE_INFINITY : state.seq - seq;
        if (behind === 0) continue;
        seq = state.seq;
        const resumable = behind > 0 && behind <= this.#recent.length;
        yield {
          seq,
          update: resumable
            ? { type: "events", seq, events: this.#recent.slice(-behind) }
            : { type: "snapshot", state },
        };
      }
    } finally {
      this.#viewers--;
    }
  }

  /** Stores what is pending and takes no more. */
  async close(as: "closed" | "deleted"): Promise<void> {
    this.#phase = as;
    await this.#writing;
    this.#published.emit();
  }

  async #write(): Promise<void> {
    this.#scheduled = false;
    const batch = { ...this.#batch, from: this.#stored };
    this.#batch = emptyBatch();
    if (this.#lost) return;
    try {
      await untilStored((attempt) => this.#attempt(batch, attempt), this.#giveUp.signal);
    } catch {
      this.#lost = true;
      return;
    }
    this.#failure = null;
    for (const { event, state } of batch.entries) {
      this.#recent.push(event);
      this.#stored = state;
    }
    if (this.#recent.length > 2 * RECENT_EVENTS) this.#recent = this.#recent.slice(-RECENT_EVENTS);
    this.#published.emit();
    this.#entries.emit(batch.entries);
  }

  #attempt(batch: Batch, attempt: number): Promise<void> {
    return this.store.write(batch, { alone: attempt > 0 }).catch((error: unknown) => {
      if (this.#failure === null)
        this.logger.error({ err: error }, "Could not store a session's events. Trying again.");
      this.#failure = messageOf(error);
      throw error;
    });
  }

  #cannotStore(): AppError {
    return new AppError("unavailable", `The server cannot store anything: ${this.#failure}. Check its disk.`);
  }
}

function emptyBatch(): Pending {
  return { isNew: false, entries: [], receipts: [], blobs: [] };
}
