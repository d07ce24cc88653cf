import { AppError } from "@/lib/errors";
import type { Turn } from "@/lib/session/types";
import type { Checkpoints, TurnRef, UndoPreview } from "@/server/checkpoints/types";
import type { SessionLog } from "./log";
import { type SessionStore, TURNS_PER_PAGE } from "./store";

/** Undo and redo of turns, with their file changes. The caller runs one at a time. */
export class History {
  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly log: SessionLog,
    private readonly store: SessionStore,
  ) {}

  async preview(turnId: string): Promise<UndoPreview> {
    return this.checkpoints.previewUndo((await this.#turnsFrom(turnId)).map((turn) => this.#ref(turn)));
  }

  undo(turnId: string, force: string[]): Promise<void> {
    return this.#whileIdle(async () => {
      const turns = await this.#turnsFrom(turnId);
      const fromIndex = this.log.state.head.turnCount - turns.length;
      const earlier = await this.store.turns(this.log.state.head.id, fromIndex - TURNS_PER_PAGE, fromIndex);
      await this.checkpoints.undo(
        turns.map((turn) => this.#ref(turn)),
        force,
      );
      this.log.append({ type: "turns_undone", fromIndex });
      await this.log.flushed();
      this.log.showEarlier(earlier);
    });
  }

  /** Returns the files left alone because they changed since the undo. */
  redo(all: boolean): Promise<string[]> {
    return this.#whileIdle(async () => {
      const { id, turnCount, redoCount } = this.log.state.head;
      if (redoCount === 0) throw new AppError("conflict", "There is nothing to redo.");
      const skipped = new Set<string>();
      for (const turn of await this.store.turns(id, turnCount, turnCount + (all ? redoCount : 1))) {
        for (const path of await this.checkpoints.redo(this.#ref(turn))) skipped.add(path);
        this.log.append({ type: "turn_restored", turn });
      }
      return [...skipped];
    });
  }

  async #whileIdle<T>(work: () => Promise<T>): Promise<T> {
    if (this.log.state.head.phase !== "idle") throw new AppError("conflict", "A turn is running. Stop it first.");
    this.log.patch({ phase: "undoing" });
    try {
      return await work();
    } finally {
      this.log.patch({ phase: "idle" });
    }
  }

  async #turnsFrom(turnId: string): Promise<Turn[]> {
    await this.log.flushed();
    const { id, turnCount } = this.log.state.head;
    const index = await this.store.indexOfTurn(id, turnId);
    if (index === null || index >= turnCount) {
      throw new AppError("conflict", "That turn is still running, or has already been undone.");
    }
    return this.store.turns(id, index, turnCount);
  }

  #ref(turn: Turn): TurnRef {
    const { id, workspaceId } = this.log.state.head;
    return { workspaceId, sessionId: id, turnId: turn.id };
  }
}
