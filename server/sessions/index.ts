import type { Delta } from "@/lib/deltas";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { SessionConfig } from "@/lib/session/inputs";
import { attachmentsOf } from "@/lib/session/message";
import type { SessionHead, SessionState, SessionSummary } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import { untilStored } from "@/server/store/until-stored";
import { type ListChange, SessionList } from "./list";
import { SessionLog } from "./log";
import { Pacer } from "./pacer";
import { DEFAULT_AGENT_TYPE } from "./recipes";
import type { Entry } from "./rows";
import { Session, type SessionDeps } from "./session";
import { SessionStore } from "./store";
import { newHead } from "./summary";

/** How often sessions that nobody uses are dropped from memory. One must go a whole period untouched. */
const SWEEP_MS = 60_000;

/** With `config`, a session that does not exist yet is made. */
interface SessionTarget {
  workspaceId: string;
  sessionId: string;
  config?: SessionConfig;
}

export interface Sessions {
  /** A missing session is refused. */
  open(id: string): Promise<Session>;
  has(id: string): boolean;
  /** The session that took the message with this id. */
  findByMessage(messageId: string): Promise<string | null>;
  /** Those in use, which include every one that has an agent. */
  inMemory(): Promise<Session[]>;
  openOrCreate(target: SessionTarget): Promise<Session>;
  warm(target: SessionTarget, personId?: string): Promise<void>;
  fork(source: Session, options: { newSessionId: string; throughIndex: number; config?: SessionConfig }): Promise<void>;
  delete(session: Session): Promise<void>;
  /** Keeps the conversations of a workspace that is gone, in another. Their turns no longer have file changes. */
  moveAll(fromId: string, toId: string): Promise<void>;
  /** The sessions of a workspace, its parent and their worktrees, most recently active first. */
  list(workspaceId: string): SessionSummary[];
  /** The same sessions, then each change to them. */
  followList(workspaceId: string, signal: AbortSignal | undefined): AsyncGenerator<Delta<SessionSummary>>;
  search(workspaceId: string, query: string): Promise<SessionSummary[]>;
  onListChange(listener: (change: ListChange) => void): () => void;
  /** Every session of the server, in no order. */
  all(): SessionSummary[];
  summary(id: string): SessionSummary | undefined;
  /**
   * Each event of any session but streamed text, in order and once it is stored, with the state it led to. A listener's
   * failure is logged. Turns that a killed server left open end before anyone listens: read those from the session at start.
   */
  onEvent(listener: (entry: Entry) => unknown): () => void;
  /** A session was told to stop, whether or not a turn ran. */
  onStop(listener: (session: Session) => void): () => void;
  /** Runs once a session is deleted. `delete` waits for it. */
  afterDelete(hook: (head: SessionHead) => Promise<void>): void;
}

export async function createSessions(
  services: Omit<SessionDeps, "pacer"> & Deps<"db" | "lifetime">,
): Promise<Sessions> {
  const deps = { ...services, pacer: new Pacer() };
  const store = new SessionStore(deps.db);
  const summaries = new SessionList(deps.workspaces, await store.summaries());
  const has = (id: string): boolean => summaries.get(id) !== undefined;
  const events = createEmitter<Entry>();
  const stops = createEmitter<Session>();
  const deleteHooks: ((head: SessionHead) => Promise<void>)[] = [];
  const live = new Map<string, Promise<Session>>();
  const touched = new Set<string>();
  const stopping = new AbortController();

  function makeSession(state: SessionState, draft: boolean): Session {
    const log = new SessionLog(store, deps.log, state, draft);
    log.onStored((entries) => {
      // Most writes are streamed text, which only viewers want.
      const news = entries.filter(({ event }) => event.type !== "text_appended");
      if (news.length > 0) summaries.update(log.stored);
      for (const entry of news) events.emit(entry);
    });
    const session = new Session(deps, log, store);
    session.onStop(() => stops.emit(session));
    return session;
  }

  async function load(id: string): Promise<Session> {
    const state = await store.load(id);
    if (!state) throw missing();
    const session = makeSession(state, false);
    session.recover().catch((error: unknown) => deps.log.error({ err: error }, "Could not recover a session"));
    return session;
  }

  /** `make` runs unless the session is in memory or on its way there. */
  function obtain(id: string, make: () => Promise<Session>): Promise<Session> {
    touched.add(id);
    const known = live.get(id);
    if (known) return known;
    const made = make();
    live.set(id, made);
    made.catch(() => live.delete(id));
    return made;
  }

  async function open(id: string): Promise<Session> {
    if (!has(id)) throw missing();
    return obtain(id, () => load(id));
  }

  async function openOrCreate({ workspaceId, sessionId, config }: SessionTarget): Promise<Session> {
    const session = await obtain(sessionId, async () => {
      if (has(sessionId) || !config) return load(sessionId);
      return makeSession({ seq: 0, head: newHead(sessionId, workspaceId, config), turns: [] }, true);
    });
    if (session.head.workspaceId !== workspaceId)
      throw new AppError("conflict", "That session belongs to another workspace.");
    if (session.log.isDraft && config) await session.configure({ agentType: DEFAULT_AGENT_TYPE, ...config });
    return session;
  }

  const inMemory = async (): Promise<Session[]> =>
    (await Promise.allSettled(live.values())).flatMap((result) =>
      result.status === "fulfilled" ? [result.value] : [],
    );

  const sweeper = setInterval(async () => {
    for (const session of await inMemory()) {
      if (!touched.has(session.head.id) && session.isDormant) live.delete(session.head.id);
    }
    touched.clear();
  }, SWEEP_MS).unref();
  deps.lifetime.onClose(async () => {
    clearInterval(sweeper);
    stopping.abort();
    await Promise.all((await inMemory()).map((session) => session.close("closed")));
  });
  for (const id of await store.idsWithOpenTurn()) await open(id);

  return {
    open,
    openOrCreate,
    inMemory,
    has,
    findByMessage: (messageId) => store.findByReceipt(messageId),
    list: (workspaceId) => summaries.of(workspaceId),
    followList: (workspaceId, signal) => summaries.follow(workspaceId, signal),
    onListChange: summaries.onChange,
    all: () => summaries.all(),
    summary: (id) => summaries.get(id),
    onStop: stops.on,
    afterDelete: (hook) => void deleteHooks.push(hook),
    onEvent: (listener) =>
      events.on(async (entry) => {
        try {
          await listener(entry);
        } catch (error) {
          deps.log.error({ err: error }, `Could not act on a session's ${entry.event.type}`);
        }
      }),
    warm: async (target, personId) => (await openOrCreate(target)).warm(personId),

    async search(workspaceId, query) {
      const text = query.trim().toLowerCase();
      const mentions = await store.idsMentioning(text);
      return summaries
        .of(workspaceId)
        .filter(({ id, title }) => mentions.has(id) || title.toLowerCase().includes(text));
    },

    async fork(source, { newSessionId, throughIndex, config }) {
      if (has(newSessionId) || live.has(newSessionId))
        throw new AppError("conflict", "A session with that id already exists.");
      if (config) deps.backends.get(config.backend);
      const { id, workspaceId, title, turnCount } = source.head;
      const copied = throughIndex < turnCount ? await store.turns(id, 0, throughIndex + 1) : [];
      if (copied.length <= throughIndex)
        throw new AppError("conflict", "That turn is still running, or has been undone.");
      const head = {
        ...newHead(newSessionId, workspaceId, source.head.config),
        title: `${title} (fork)`.trim(),
        named: true,
        turnCount: copied.length,
      };
      // The file changes stay the source's to review and undo.
      const state = { seq: 0, head, turns: copied.map((turn) => ({ ...turn, changes: null })) };
      await store.createFork(id, state);
      await deps.uploads.claim(head, copied.flatMap(attachmentsOf));
      summaries.update(state);
      if (config) await (await open(newSessionId)).configure(config);
    },

    async moveAll(fromId, toId) {
      await deps.uploads.move(fromId, toId);
      for (const { id } of summaries.all().filter(({ workspaceId }) => workspaceId === fromId)) {
        const session = await open(id);
        await session.close("closed");
        await store.move(session.log.stored, toId).finally(() => live.delete(id));
        await deps.checkpoints.forgetSession(fromId, id);
        summaries.update((await open(id)).log.stored);
      }
    },

    async delete(session) {
      const { id, workspaceId } = session.head;
      await session.close("deleted");
      await untilStored(() => store.delete(id), stopping.signal);
      live.delete(id);
      summaries.remove(id);
      await deps.uploads.release(id, workspaceId);
      await deps.checkpoints.forgetSession(workspaceId, id);
      for (const hook of deleteHooks) await hook(session.head);
    },
  };
}

function missing(): AppError {
  return new AppError("not_found", "This session does not exist. It may have been deleted.");
}
