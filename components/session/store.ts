import { nanoid } from "nanoid";
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { openSession, useSessionId } from "@/components/shell/route";
import type { SessionEvent, SessionUpdate } from "@/lib/session/events";
import type { Attachment, SessionConfig } from "@/lib/session/inputs";
import { reduce } from "@/lib/session/reducer";
import type { Part, SessionState } from "@/lib/session/types";
import { batchByFrame } from "./batch-by-frame";
import { dropPending, isUndelivered, type PendingMessage, post, restoreOutbox, useOutbox } from "./outbox";

export type { PendingMessage };

export interface OpenSession {
  /** Null on the page for a new session. */
  id: string | null;
  /** `new` lasts until the server has accepted the first message. */
  status: "new" | "loading" | "ready" | "missing" | "deleted" | "failed";
  session: SessionState | null;
  error: string | null;
}

export const useOpenSession = create<OpenSession>(() => ({ id: null, status: "new", session: null, error: null }));

const REWARM_AFTER_MS = 30_000;

/** The id that the next new session will have. It is known early so that its agent can be started early. */
let nextSessionId = nanoid();
let lastWarm = { key: "", at: 0 };
let stopWatching = (): void => {};
/** Changes whenever turns that were fetched earlier may no longer belong to the open session. */
let historyEpoch = 0;

/** Reads the open session, which is null while it is new or loading. The selector must return a stable value. */
export function useSession<T>(selector: (session: SessionState | null) => T): T {
  return useOpenSession((state) => selector(state.session));
}

export function currentSession(): SessionState | null {
  return useOpenSession.getState().session;
}

export function openSessionId(): string | null {
  return useOpenSession.getState().id;
}

/** The id that the next message on the page for a new session will give it. */
export function upcomingSessionId(): string {
  return nextSessionId;
}

/** The open session's messages that its log does not show yet, oldest first. */
export function usePendingMessages(): PendingMessage[] {
  const id = useOpenSession((state) => state.id);
  return useOutbox(useShallow(({ messages }) => messages.filter((message) => message.sessionId === id)));
}

/** The pending messages that are on their way to the queue. The conversation shows the others. */
export function usePendingQueue(): PendingMessage[] {
  const running = useSession(isRunning);
  return usePendingMessages()
    .filter(({ status }) => status !== "refused")
    .slice(running ? 0 : 1);
}

/** Whether a turn is under way, or a message that will start one. */
export function useBusy(): boolean {
  const running = useSession(isRunning);
  return usePendingMessages().some(({ status }) => status !== "refused") || running;
}

export function isRunning(session: SessionState | null): boolean {
  return session !== null && session.head.phase !== "idle";
}

export interface Outgoing {
  text: string;
  attachments: Attachment[];
  /** Needed for a new session, and ignored for one that exists. */
  config?: SessionConfig;
  replaces?: PendingMessage["replaces"];
}

/**
 * Shows the message at once and resolves when the server has stored it, which can be several reconnects later.
 * On a refusal it rejects and the caller owns the text again. A session that was never made is left first.
 */
export async function sendMessage({ text, attachments, config, replaces }: Outgoing): Promise<void> {
  if (!text.trim() && attachments.length === 0) return;
  const { id, status } = useOpenSession.getState();
  const sessionId = id ?? nextSessionId;
  const delivered = post({
    id: nanoid(),
    sessionId,
    text,
    attachments,
    visibility: "visible",
    at: Date.now(),
    config: status === "new" ? config : undefined,
    replaces,
    status: "sending",
  });
  if (id === null) {
    nextSessionId = nanoid();
    openSession(sessionId);
  }
  try {
    await delivered;
  } catch (error) {
    const neverMade = id === null && openSessionId() === sessionId && useOpenSession.getState().status === "new";
    if (neverMade && !isBeingMade(sessionId)) openSession(null, { replace: true });
    throw error;
  }
}

/** Starts the agent ahead of the message. Cheap to call on every keystroke. */
export function warmSession(config: SessionConfig): void {
  const { id, status } = useOpenSession.getState();
  if (id !== null && status !== "ready") return;
  const input = id === null ? { sessionId: nextSessionId, config } : { sessionId: id };
  const key = `${input.sessionId} ${config.backend}`;
  if (key === lastWarm.key && Date.now() - lastWarm.at < REWARM_AFTER_MS) return;
  lastWarm = { key, at: Date.now() };
  // If the agent cannot start, the turn that needs it says why.
  api.sessions.warm.mutate({ workspaceId, ...input }).catch(() => {});
}

function followSession(id: string | null): void {
  if (id === openSessionId()) return;
  stopWatching();
  historyEpoch++;
  if (id === null || isBeingMade(id)) useOpenSession.setState({ id, status: "new", session: null, error: null });
  else watch(id, "loading");
}

/** Asks again for a session that could not be opened. */
export function reloadSession(): void {
  const id = openSessionId();
  if (id !== null) watch(id, "loading");
}

/** Adds a page of earlier turns. A page that an undo has outdated is dropped, and can be asked for again. */
export async function loadEarlierTurns(): Promise<void> {
  const asked = currentSession();
  if (!asked || firstLoadedIndex(asked) === 0) return;
  const epoch = historyEpoch;
  const before = firstLoadedIndex(asked);
  const page = await api.sessions.turns.query({ sessionId: asked.head.id, before });
  const session = currentSession();
  if (!session || epoch !== historyEpoch || firstLoadedIndex(session) !== before) return;
  if (page.at(-1)?.index !== before - 1) return;
  useOpenSession.setState({ session: { ...session, turns: [...page, ...session.turns] } });
}

export function firstLoadedIndex({ head, turns }: SessionState): number {
  return turns[0]?.index ?? head.turnCount;
}

function isBeingMade(id: string): boolean {
  const own = useOutbox.getState().messages.filter((message) => message.sessionId === id);
  return own.some((m) => m.config && isUndelivered(m)) && !own.some((m) => m.status === "accepted");
}

/** A new session cannot be watched before the server has it. */
function watchOnceMade({ messages }: { messages: PendingMessage[] }): void {
  const { id, status } = useOpenSession.getState();
  if (id === null || status !== "new" || isBeingMade(id)) return;
  if (messages.some((message) => message.sessionId === id)) watch(id, "loading");
}

function watch(id: string, status: OpenSession["status"]): void {
  stopWatching();
  useOpenSession.setState({ id, status, session: currentSession()?.head.id === id ? currentSession() : null });
  const updates = batchByFrame<SessionUpdate>((batch) => receive(id, batch));
  const subscription = api.sessions.watch.subscribe(
    { sessionId: id },
    {
      onData: ({ data }) => updates.add(data),
      onError({ data, message }) {
        stopWatching();
        useOpenSession.setState({
          status: data?.code === "NOT_FOUND" ? "missing" : "failed",
          session: null,
          error: message,
        });
      },
    },
  );
  stopWatching = () => {
    subscription.unsubscribe();
    updates.cancel();
  };
}

function receive(id: string, updates: SessionUpdate[]): void {
  let session = currentSession();
  const shown: string[][] = [];
  for (const update of updates) {
    if (update.type === "deleted") {
      stopWatching();
      useOpenSession.setState({ status: "deleted", session: null });
      return;
    }
    if (update.type === "snapshot") {
      session = update.state;
      historyEpoch++;
      shown.push(messageIdsIn(session));
      continue;
    }
    // After a gap in the numbers, only a new snapshot can be trusted.
    if (!session || update.seq - session.seq > update.events.length) {
      watch(id, useOpenSession.getState().status);
      return;
    }
    const events = update.events.slice(update.events.length - (update.seq - session.seq));
    if (events.some((event) => event.type === "turns_undone")) historyEpoch++;
    session = events.reduce(reduce, session);
    shown.push(events.flatMap(messageIds));
  }
  useOpenSession.setState({ status: "ready", session, error: null });
  dropPending(shown.flat());
}

function messageIdsIn({ head, turns }: SessionState): string[] {
  const messages = [...head.queue, ...turns.flatMap((turn) => turn.messages)];
  return [...messages.map(({ id }) => id), ...turns.flatMap((turn) => turn.parts.flatMap(asideId))];
}

function messageIds(event: SessionEvent): string[] {
  if (event.type === "turn_started") return event.messages.map((message) => message.id);
  if (event.type === "message_queued") return [event.message.id];
  return event.type === "part_set" ? asideId(event.part) : [];
}

function asideId(part: Part): string[] {
  return part.type === "aside" ? [part.message.id] : [];
}

restoreOutbox();
followSession(useSessionId.getState());
useSessionId.subscribe(followSession);
useOutbox.subscribe(watchOnceMade);
