import type { Actor } from "@/server/auth/authorize";

export interface Watcher {
  actor: Actor;
  /** The tab with this key may look different to it now. */
  tell(key: string): void;
}

/**
 * Who may learn of what happens in each workspace, so that a change costs nothing for everyone else. A connection is cut
 * when its rights change, so they are asked once. This only narrows who is told: each watcher still checks its rights.
 */
export class Audiences {
  readonly #members = new Set<Watcher>();
  /** A link shows one session of a workspace that its holder may have no right to. */
  readonly #linkHolders = new Set<Watcher>();
  readonly #byWorkspace = new Map<string, Set<Watcher>>();

  /** Returns how to leave. */
  join(watcher: Watcher): () => void {
    if (watcher.actor.hasLink) this.#linkHolders.add(watcher);
    else {
      this.#members.add(watcher);
      for (const [id, audience] of this.#byWorkspace) if (watcher.actor.can("view", id)) audience.add(watcher);
    }
    return () => {
      for (const group of [this.#members, this.#linkHolders, ...this.#byWorkspace.values()]) group.delete(watcher);
    };
  }

  tell(workspaceIds: string[], key: string): void {
    for (const id of new Set(workspaceIds)) for (const watcher of this.#of(id)) watcher.tell(key);
    for (const watcher of this.#linkHolders) watcher.tell(key);
  }

  #of(workspaceId: string): Set<Watcher> {
    const audience =
      this.#byWorkspace.get(workspaceId) ??
      new Set([...this.#members].filter(({ actor }) => actor.can("view", workspaceId)));
    this.#byWorkspace.set(workspaceId, audience);
    return audience;
  }
}
