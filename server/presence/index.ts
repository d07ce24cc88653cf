import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import { latest } from "@/lib/latest";
import type { Place, Visitor } from "@/lib/presence";
import type { Actor } from "@/server/auth/authorize";
import type { Deps } from "@/server/services";

const MAX_TABS_A_PERSON = 200;
const NOWHERE: Place = { workspaceId: null, sessionId: null, file: null, terminalId: null, typing: false };

interface Tab {
  actor: Actor;
  place: Place;
  recency: number;
}

/** Who is here. It lives in memory, and a tab is here for as long as it watches. */
export interface Presence {
  /** Everyone else that `actor` may know of, again whenever that changes. */
  watch(actor: Actor, tabId: string, signal: AbortSignal | undefined): AsyncGenerator<Visitor[]>;
  move(actor: Actor, tabId: string, place: Place): void;
  count(): number;
}

export function createPresence({ sessions, workspaces }: Deps<"sessions" | "workspaces">): Presence {
  const tabs = new Map<string, Tab>();
  const changes = createEmitter();
  let moves = 0;
  sessions.onListChange(changes.emit);
  const keyOf = (actor: Actor, tabId: string): string => `${actor.id} ${tabId}`;

  /** The part of a place that `actor` has the right to. It holds for what a tab claims and for what it is told. */
  function within(actor: Actor, place: Place): Place {
    const session = place.sessionId === null ? undefined : sessions.summary(place.sessionId);
    const sessionId = session && actor.can("watch", session.workspaceId, session.id) ? session.id : null;
    const typing = sessionId !== null && place.typing;
    const { workspaceId, file } = place;
    if (workspaceId === null || !actor.can("view", workspaceId)) return { ...NOWHERE, sessionId, typing };
    const terminalId = actor.can("run", workspaceId) ? place.terminalId : null;
    return { workspaceId, sessionId, file, terminalId, typing };
  }

  function seenBy(viewer: Actor): Visitor[] {
    const names = new Map(workspaces.list().map(({ id, name }) => [id, name]));
    return [...tabs.values()].flatMap(({ actor, place: claimed, recency }) => {
      if (actor.id === viewer.id) return [];
      const place = within(viewer, within(actor, claimed));
      const workspaceName = names.get(place.workspaceId ?? "") ?? null;
      const session = place.sessionId === null ? undefined : sessions.summary(place.sessionId);
      if (workspaceName === null && !session) return [];
      return {
        ...place,
        person: { id: actor.id, name: actor.name },
        typing: place.typing && !!session && actor.can("talk", session.workspaceId, session.id),
        workspaceName,
        sessionTitle: session?.title ?? null,
        recency: workspaceName === null ? 0 : recency,
      };
    });
  }

  return {
    count: () => tabs.size,

    async *watch(actor, tabId, signal) {
      if ([...tabs.values()].filter((tab) => tab.actor.id === actor.id).length >= MAX_TABS_A_PERSON) {
        throw new AppError("too_large", `One person can have ${MAX_TABS_A_PERSON} tabs open.`);
      }
      const key = keyOf(actor, tabId);
      const tab: Tab = { actor, place: NOWHERE, recency: 0 };
      tabs.set(key, tab);
      try {
        // Nothing is sent for a change that this viewer cannot see, so not even its time is given away.
        let sent = "";
        for await (const visitors of latest(() => seenBy(actor), changes.on, signal)) {
          const text = JSON.stringify(visitors);
          if (text !== sent) yield visitors;
          sent = text;
        }
      } finally {
        // A tab that reconnected has taken the key before its old connection was found dead.
        if (tabs.get(key) === tab) tabs.delete(key);
        changes.emit();
      }
    },

    move(actor, tabId, place) {
      const tab = tabs.get(keyOf(actor, tabId));
      if (!tab) return;
      Object.assign(tab, { place, recency: ++moves });
      changes.emit();
    },
  };
}
