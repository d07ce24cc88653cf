import type { SessionConfig } from "@/lib/session/inputs";
import type { AgentContext, Turn } from "@/lib/session/types";
import type { Agent, AgentHost, AgentSetup, AgentUpdate, Backend, StartOptions } from "@/server/agents/types";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { SessionLog } from "./log";
import type { Recipes } from "./recipes";
import type { SessionStore } from "./store";
import { asTitle, openTurn } from "./summary";

/** An agent takes hundreds of megabytes, so an unused one is let go. The next message resumes it. */
const IDLE_MS = 10 * 60_000;

/** A started agent, and how much of the conversation it has. */
export interface Lease {
  agent: Agent;
  backend: Backend;
  /** It remembers the turns before this index. */
  knows: number;
  primed: boolean;
  guidance: AgentSetup["guidance"];
  /** The last turn that any agent remembers. */
  basis: Turn | null;
}

interface Occupant {
  /** An agent serves only the backend and recipe it was started for. */
  startedFor: string;
  /** A workspace that is closed and opened again has a new one. */
  runner: Runner;
  personId: string;
  basisId: string | null;
  lease: Promise<Lease>;
  abort: AbortController;
}

/** Holds a session's one agent: starts it from the right memory, replaces it when it no longer fits, lets it go. */
export class AgentSlot {
  /** The running turn, which takes the agent's output and requests. */
  turn: AgentHost | null = null;
  #occupant: Occupant | null = null;
  #closing: Promise<void> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: Deps<"config" | "backends" | "sessionTools" | "workspaces" | "log">,
    private readonly log: SessionLog,
    private readonly store: SessionStore,
    private readonly recipes: Recipes,
  ) {}

  get isEmpty(): boolean {
    return this.#occupant === null;
  }

  /** An agent runs for the author of the open turn. Between turns it stays whose it is, or starts for `typist`. */
  async acquire(typist = "owner"): Promise<Lease> {
    this.#restartIdleTimer();
    const basis = await this.#basis();
    const { config } = openTurn(this.log.state) ?? this.log.state.head;
    const startedFor = `${config.backend} ${config.recipeId}`;
    const held = this.#occupant;
    const author = openTurn(this.log.state)?.messages[0]?.author.id;
    const personId = this.deps.config.team ? (author ?? held?.personId ?? typist) : "owner";
    const runner = this.deps.workspaces.runner(this.log.state.head.workspaceId);
    const fits = held?.startedFor === startedFor && held.runner === runner && held.personId === personId;
    if (fits && held.basisId === (basis?.id ?? null)) {
      // An agent that failed or died while nobody waited for it gets a fresh try.
      const lease = await held.lease.catch((error: unknown) => {
        if (this.#occupant === held || held.abort.signal.aborted) throw error;
        return null;
      });
      if (lease?.agent.alive) return lease;
    }
    void this.release();
    const abort = new AbortController();
    const occupant = {
      startedFor,
      runner,
      personId,
      basisId: basis?.id ?? null,
      abort,
      lease: this.#start(config, personId, basis, abort.signal),
    };
    this.#occupant = occupant;
    try {
      return await occupant.lease;
    } catch (error) {
      if (this.#occupant === occupant) this.#occupant = null;
      throw error;
    }
  }

  /** Notes that the agent now remembers a turn, and returns what the turn must store to bring that memory back. */
  advance(lease: Lease, turn: Turn, cursor: string): AgentContext {
    if (this.#occupant) this.#occupant.basisId = turn.id;
    Object.assign(lease, { knows: turn.index + 1, basis: turn });
    this.#restartIdleTimer();
    return { backend: lease.backend.id, sessionId: this.log.state.head.id, cursor, primed: lease.primed };
  }

  /** Resolves once the agent is gone. */
  release(): Promise<void> {
    const occupant = this.#occupant;
    this.#occupant = null;
    if (!occupant) return this.#closing;
    occupant.abort.abort();
    const closed = occupant.lease.then(
      ({ agent }) => agent.close(),
      () => {},
    );
    this.#closing = Promise.all([this.#closing, closed]).then(
      () => {},
      (error: unknown) => this.deps.log.warn({ err: error }, "An agent did not close cleanly"),
    );
    return this.#closing;
  }

  close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    return this.release();
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => (this.turn ? this.#restartIdleTimer() : void this.release()), IDLE_MS).unref();
  }

  async #basis(): Promise<Turn | null> {
    const { head, turns } = this.log.state;
    const recent = turns.findLast((turn) => turn.context);
    if (recent) return recent;
    for await (const turn of this.store.turnsBackFrom(head.id, turns[0]?.index ?? head.turnCount)) {
      if (turn.context) return turn;
    }
    return null;
  }

  async #start(config: SessionConfig, personId: string, basis: Turn | null, signal: AbortSignal): Promise<Lease> {
    // The agent before may still be writing the memory that this one loads.
    await this.#closing;
    signal.throwIfAborted();
    const { id, workspaceId, promptedTurnId } = this.log.state.head;
    const backend = this.deps.backends.get(config.backend);
    await this.recipes.checkKeyOwner(config, personId);
    const { setup, sessionTools: toolNames } = await this.recipes.effective(config);
    const sessionTools = this.deps.sessionTools.bind(
      { ...this.#host(signal), head: () => this.log.state.head },
      toolNames,
      signal,
    );
    const context = basis?.context?.backend === backend.id ? basis.context : null;
    const resume: StartOptions["resume"] = context && {
      cursor: context.cursor,
      kind: context.sessionId !== id ? "fork" : promptedTurnId === basis?.id ? "continue" : "rewind",
    };
    const agent = await backend.start({
      sessionId: id,
      workspaceId,
      personId,
      resume,
      model: config.model,
      setup: { ...setup, sessionTools },
      host: this.#host(signal),
      signal,
    });
    const restored = basis && context && agent.restored;
    return {
      agent,
      backend,
      basis,
      guidance: setup.guidance,
      knows: restored ? basis.index + 1 : 0,
      primed: restored ? context.primed : false,
    };
  }

  /** An agent that has been let go is not heard, so a late update cannot land in the next turn. */
  #host(released: AbortSignal): AgentHost {
    const turn = (): AgentHost | null => (released.aborted ? null : this.turn);
    return {
      emit: (update) => {
        if (!released.aborted && !this.#applyToHead(update)) turn()?.emit(update);
      },
      requestPermission: async (request) =>
        (await turn()?.requestPermission(request)) ?? {
          allowed: false,
          cancelled: true,
          reason: "No turn is running.",
        },
      ask: async (questions) => (await turn()?.ask(questions)) ?? null,
      checkpointed: async () => turn()?.checkpointed(),
    };
  }

  /** These updates may also come between turns. */
  #applyToHead(update: AgentUpdate): boolean {
    const { head, turns } = this.log.state;
    switch (update.type) {
      case "commands":
        this.log.patch({ commands: update.commands });
        return true;
      case "models":
        this.log.patch({ models: update.models });
        return true;
      case "context_window":
        this.log.patch({ contextWindow: { used: update.used, size: update.size } });
        return true;
      case "title": {
        // A title made from a message that is not shown would show it.
        const shown = turns.every(({ messages }) => messages.every(({ visibility }) => visibility === "visible"));
        if (!head.named && shown && update.title.trim()) this.log.patch({ title: asTitle(update.title) });
        return true;
      }
      default:
        return false;
    }
  }
}
