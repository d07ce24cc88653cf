import { isDeepStrictEqual } from "node:util";
import { type Delta, deltasOf } from "@/lib/deltas";
import { createEmitter } from "@/lib/emitter";
import type { SessionState, SessionSummary } from "@/lib/session/types";
import type { Workspaces } from "@/server/workspaces/types";
import { summarize } from "./summary";

export interface ListChange {
  id: string;
  before: SessionSummary | undefined;
  after: SessionSummary | undefined;
}

/** The summaries of all stored sessions. A family is a workspace with its worktrees, and they share one list. */
export class SessionList {
  readonly #summaries: Map<string, SessionSummary>;
  readonly #changes = createEmitter<ListChange>();
  readonly onChange = this.#changes.on;
  /** Each change, told only to those who follow its family. */
  readonly #followers = new Map<string, Set<(id: string) => void>>();
  /** Remembered, since a worktree may be gone by the time its sessions leave it. */
  readonly #families = new Map<string, string>();

  constructor(
    private readonly workspaces: Workspaces,
    stored: SessionSummary[],
  ) {
    this.#summaries = new Map(stored.map((summary) => [summary.id, summary]));
  }

  get(id: string): SessionSummary | undefined {
    return this.#summaries.get(id);
  }

  all(): SessionSummary[] {
    return [...this.#summaries.values()];
  }

  /** Most recently active first. */
  of(workspaceId: string): SessionSummary[] {
    const top = this.workspaces.get(workspaceId).parentId ?? workspaceId;
    const members = new Set(this.workspaces.list().flatMap(({ id, parentId }) => ((parentId ?? id) === top ? id : [])));
    for (const id of members) this.#families.set(id, top);
    return this.all()
      .filter((summary) => members.has(summary.workspaceId))
      .sort((a, b) => b.activeAt - a.activeAt);
  }

  follow(workspaceId: string, signal: AbortSignal | undefined): AsyncGenerator<Delta<SessionSummary>> {
    const family = this.#familyOf(workspaceId);
    const followers = this.#followers.get(family) ?? new Set();
    this.#followers.set(family, followers);
    return deltasOf(
      {
        keys: () => this.of(workspaceId).map(({ id }) => id),
        read: (id) => {
          const summary = this.get(id);
          return summary && this.#familyOf(summary.workspaceId) === family ? summary : null;
        },
        onChange(listener) {
          followers.add(listener);
          return () => void followers.delete(listener);
        },
        same: Object.is,
        others: () => followers.size - 1,
      },
      signal,
    );
  }

  update(state: SessionState): void {
    const after = summarize(state);
    const before = this.get(after.id);
    if (isDeepStrictEqual(after, before)) return;
    this.#summaries.set(after.id, after);
    this.#tell({ id: after.id, before, after });
  }

  remove(id: string): void {
    const before = this.get(id);
    this.#summaries.delete(id);
    this.#tell({ id, before, after: undefined });
  }

  #tell(change: ListChange): void {
    this.#changes.emit(change);
    for (const summary of [change.before, change.after]) {
      const followers = summary && this.#followers.get(this.#familyOf(summary.workspaceId));
      for (const follower of followers ?? []) follower(change.id);
    }
  }

  #familyOf(workspaceId: string): string {
    const family = this.#families.get(workspaceId) ?? this.workspaces.find(workspaceId)?.parentId ?? workspaceId;
    this.#families.set(workspaceId, family);
    return family;
  }
}
