import type { Caution } from "@/lib/review/types";
import type { Database } from "@/server/store/database";
import type { Snapshot } from "./snapshots";
import type { TurnRef } from "./types";
import type { Span } from "./versions";

/** Why a change may not be the agent's. */
export type Doubt = Exclude<Caution, "overlap" | "blocked">;

export interface FileChange {
  path: string;
  /** The stretches of the turn in which the file changed other than by a person's save, oldest first. */
  spans: Span[];
  doubt: Doubt | null;
}

/** What an undo did to one file, which redo reverses. */
export interface UndoStep extends Span {
  path: string;
}

export interface TurnRecord {
  /** Kept only while the turn runs. */
  start: Snapshot | null;
  /** The commit that the user's repository had checked out when the turn began. */
  head: string | null;
  files: FileChange[];
  gap: string | null;
  /** Null unless the turn is undone. */
  undone: UndoStep[] | null;
}

export interface StoredTurn {
  turn: TurnRef;
  record: TurnRecord;
}

export class Records {
  #lastBeganAt = 0;

  constructor(private readonly db: Database) {}

  async get({ sessionId, turnId }: TurnRef): Promise<TurnRecord | null> {
    const row = await this.db
      .selectFrom("checkpoints")
      .select("record")
      .where("session_id", "=", sessionId)
      .where("turn_id", "=", turnId)
      .executeTakeFirst();
    return row ? JSON.parse(row.record) : null;
  }

  /** Oldest first. */
  async list(workspaceId: string, sessionId?: string): Promise<StoredTurn[]> {
    const all = this.db.selectFrom("checkpoints").selectAll().where("workspace_id", "=", workspaceId);
    const rows = await (sessionId ? all.where("session_id", "=", sessionId) : all).orderBy("began_at").execute();
    return rows.map((row) => ({
      turn: { workspaceId, sessionId: row.session_id, turnId: row.turn_id },
      record: JSON.parse(row.record),
    }));
  }

  async put({ workspaceId, sessionId, turnId }: TurnRef, value: TurnRecord): Promise<void> {
    const record = JSON.stringify(value);
    this.#lastBeganAt = Math.max(Date.now(), this.#lastBeganAt + 1);
    await this.db
      .insertInto("checkpoints")
      .values({
        workspace_id: workspaceId,
        session_id: sessionId,
        turn_id: turnId,
        began_at: this.#lastBeganAt,
        record,
      })
      .onConflict((conflict) => conflict.columns(["session_id", "turn_id"]).doUpdateSet({ record }))
      .execute();
  }

  async update(turn: TurnRef, patch: Partial<TurnRecord>): Promise<void> {
    const record = await this.get(turn);
    if (record) await this.put(turn, { ...record, ...patch });
  }

  /** The ids of the kept hunks, by path. */
  async marks(sessionId: string): Promise<Map<string, Set<string>>> {
    const rows = await this.db.selectFrom("review_marks").selectAll().where("session_id", "=", sessionId).execute();
    return new Map(rows.map(({ path, hunks }) => [path, new Set<string>(JSON.parse(hunks))]));
  }

  async setMarks(sessionId: string, path: string, ids: Set<string>): Promise<void> {
    const hunks = JSON.stringify([...ids]);
    await this.db
      .insertInto("review_marks")
      .values({ session_id: sessionId, path, hunks })
      .onConflict((conflict) => conflict.columns(["session_id", "path"]).doUpdateSet({ hunks }))
      .execute();
  }

  async forgetSession(sessionId: string): Promise<void> {
    await this.db.deleteFrom("checkpoints").where("session_id", "=", sessionId).execute();
    await this.db.deleteFrom("review_marks").where("session_id", "=", sessionId).execute();
  }
}
