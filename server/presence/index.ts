import { isDeepStrictEqual } from "node:util";
import { type Delta, deltasOf } from "@/lib/deltas";
import { AppError } from "@/lib/errors";
import type { Place, Visitor } from "@/lib/presence";
import type { Actor } from "@/server/auth/authorize";
import type { Deps } from "@/server/services";
import { Audiences } from "./audiences";

const MAX_TABS_A_PERSON = 200;
const NOWHERE: Place = { workspaceId: null, sessionId: null, file: null, terminalId: null, typing: false };

interface Tab {
  actor: Actor;
  place: Place;
  recency: number;
  /** The workspaces whose people were last told of it. */
  knownIn: string[];
}

/** Who is here. It lives in memory, and a tab is here for as long as it watches. */
export interface Presence {
  /** Everyone else that `actor` may know of, then each change to that. */
  watch(actor: Actor, tabId: string, signal: AbortSignal | undefined): AsyncGenerator<Delta<Visitor>>;
  move(actor: Actor, tabId: string, place: Place): void;
  count(): number;
}

export function createPresence({ sessions, workspaces }: Deps<"sessions" | "workspaces">): Presence {
  const tabs = new Map<string, Tab>();
  const audiences = new Audiences();
  let moves = 0;
  sessions.onListChange(({ id, before, after }) => {
    if (before?.title === after?.title && before?.workspaceId === after?.workspaceId) return;
    for (const [key, tab] of tabs) if (tab.place.sessionId === id) announce(key, tab);
  });
  const keyOf = (actor: Actor, tabId: string): string => `${actor.id} ${tabId}`;

  /** Tells the people where a tab is, and those where it was. */
  function announce(key: string, tab: Tab): void {
    const { workspaceId, sessionId } = tab.place;
    const before = tab.knownIn;
    const claimed = [workspaceId, sessions.summary(sessionId ?? "")?.workspaceId];
    tab.knownIn = claimed.flatMap((id) => workspaces.find(id ?? "")?.id ?? []);
    audiences.tell([...before, ...tab.knownIn], key);
  }

  /** The part of a place that `actor` has the right to. It holds for what a tab claims and for what it is told. */
  function within(actor: Actor, place: Place): Place {
    const session = place.sessionId === null ? undefined : sessions.summary(place.sessionId);
    const sessionId = session && actor.can("watch", session.workspaceId, session.id) ? session.id : null;
    const typing = sessionId !== null && place.typing;
    const { workspaceId, file } = place;
    if (workspaceId === null || !actor.can("view", workspaceId))
      return sessionId === null ? NOWHERE : { ...NOWHERE, sessionId, typing };
    const terminalId = actor.can("run", workspaceId) ? place.terminalId : null;
    return { workspaceId, sessionId, file, terminalId, typing };
  }

  function seenBy(viewer: Actor, tab: Tab | undefined): Visitor | null {
    if (!tab || tab.actor.id === viewer.id) return null;
    const { actor, recency } = tab;
    // The viewer comes first, since on a large server most tabs are in workspaces that it has no right to.
    const visible = within(viewer, tab.place);
    if (visible.workspaceId === null && visible.sessionId === null) return null;
    const place = within(actor, visible);
    const workspaceName = workspaces.find(place.workspaceId ?? "")?.name ?? null;
    const session = place.sessionId === null ? undefined : sessions.summary(place.sessionId);
    if (workspaceName === null && !session) return null;
    return {
      ...place,
      person: { id: actor.id, name: actor.name },
      typing: place.typing && !!session && actor.can("talk", session.workspaceId, session.id),
      workspaceName,
      sessionTitle: session?.title ?? null,
      recency: workspaceName === null ? 0 : recency,
    };
  }

  return {
    count: () => tabs.size,

    async *watch(actor, tabId, signal) {
      if ([...tabs.values()].filter((tab) => tab.actor.id === actor.id).length >= MAX_TABS_A_PERSON) {
        throw new AppError("too_large", `One person can have ${MAX_TABS_A_PERSON} tabs open.`);
      }
      const key = keyOf(actor, tabId);
      const tab: Tab = { actor, place: NOWHERE, recency: 0, knownIn: tabs.get(key)?.knownIn ?? [] };
      tabs.set(key, tab);
      announce(key, tab);
      try {
        const read = (other: string): Visitor | null => seenBy(actor, tabs.get(other));
        yield* deltasOf<Visitor>(
          {
            keys: () => tabs.keys(),
            read,
            onChange: (tell) => audiences.join({ actor, tell }),
            same: isDeepStrictEqual,
            others: (shown) => shown,
          },
          signal,
        );
      } finally {
        // A tab that reconnected has taken the key before its old connection was found dead.
        if (tabs.get(key) === tab) tabs.delete(key);
        announce(key, tab);
      }
    },

    move(actor, tabId, place) {
      const key = keyOf(actor, tabId);
      const tab = tabs.get(key);
      if (!tab) return;
      Object.assign(tab, { place, recency: ++moves });
      announce(key, tab);
    },
  };
}
