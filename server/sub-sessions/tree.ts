import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import { KeyedQueue } from "@/lib/keyed-queue";
import { limitMode } from "@/lib/session/modes";
import { isActive } from "@/lib/session/sub-agents";
import type { SessionHead, SessionState, SessionSummary } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import type { Session } from "@/server/sessions/session";
import { unreportedTurn } from "@/server/sessions/summary";
import type { Setting } from "@/server/store/settings";
import { reportOn } from "./reports";
import type { SubAgentSettings } from "./settings";

const REPORT_ID = "report-";

/** What passes between a session and its sub-agents. A tree is one level deep, since sub-agents start none. */
export class Trees {
  readonly #queues = new KeyedQueue();

  constructor(
    private readonly deps: Deps<"sessions" | "workspaces">,
    private readonly settings: Setting<SubAgentSettings>,
  ) {}

  /** Runs after earlier work on the same tree, so that limits hold and a report is given once. */
  inOrder<T>(rootId: string, work: (root: Session) => Promise<T>): Promise<T> {
    return this.#queues.add(rootId, async () => work(await this.deps.sessions.open(rootId)));
  }

  /** Oldest first. One whose folder has been removed is left out. */
  children(rootId: string): SessionSummary[] {
    const folders = new Set(this.deps.workspaces.list().map(({ id }) => id));
    return this.deps.sessions
      .all()
      .filter(({ parentId, workspaceId }) => parentId === rootId && folders.has(workspaceId))
      .sort((a, b) => (a.task?.createdAt ?? 0) - (b.task?.createdAt ?? 0));
  }

  /** The answer is the same for another tree's session as for one that does not exist. */
  async child(rootId: string, id: string): Promise<Session> {
    if (this.children(rootId).some((child) => child.id === id)) return this.deps.sessions.open(id);
    throw new AppError("not_found", `There is no sub-agent "${id}" in this session's tree.`);
  }

  checkRoom(rootId: string): void {
    const { maxActive } = this.settings.get();
    if (this.children(rootId).filter(isActive).length < maxActive) return;
    throw new AppError("conflict", `At most ${maxActive} sub-agents work at once. Wait for one to finish.`);
  }

  checkAllowance(root: Session): void {
    if (!this.#isSpent(root)) return;
    throw new AppError(
      "conflict",
      `The agents here have sent each other ${root.head.agentMessages} messages since the user last wrote, which is the limit. End your turn and say where things stand.`,
    );
  }

  /** Call inside `inOrder`. */
  async deliver(
    root: Session,
    from: SessionHead,
    to: Session,
    text: string,
    { id = nanoid(), hold = false } = {},
  ): Promise<void> {
    // The turn that follows is on the account of the person whose turn led to it.
    const cause = (await this.deps.sessions.open(from.id)).log.state.turns.at(-1)?.messages[0];
    if (!cause) throw new AppError("conflict", "No turn is running.");
    const author = { id: cause.author.id, name: from.parentId ? `Sub-agent: ${from.title}` : "Parent agent" };
    // An agent does not wake a session that a person has put away or is stopping.
    const held = hold || to.head.archived || to.head.phase === "stopping";
    root.log.patch({ agentMessages: (root.head.agentMessages ?? 0) + 1 });
    await to.send({ id, text, attachments: [], visibility: "visible", fromSession: from.id }, author, { hold: held });
  }

  /** From one agent to its parent, a sibling or a sub-agent of its own. */
  message(from: SessionHead, toId: string, content: string, signal: AbortSignal): Promise<void> {
    return this.inOrder(from.parentId ?? from.id, async (root) => {
      signal.throwIfAborted();
      if (toId === from.id) throw new AppError("bad_request", "That is your own session.");
      const to = toId === root.head.id ? root : await this.child(root.head.id, toId);
      const idle = to.head.phase === "idle";
      this.checkAllowance(root);
      if (idle && to !== root) this.checkRoom(root.head.id);
      const sender = from.parentId ? `sub-agent ${from.id}` : `your parent agent, session ${from.id}`;
      const text = `Message from ${sender}:\n${content}`;
      await this.deliver(root, from, to, idle ? text : `/btw ${text}`, { hold: to === root && wasStopped(root) });
    });
  }

  /** Gives the parent the outcome of a sub-agent's last turn, unless it has that. The parent then takes a turn. */
  report(rootId: string, ended: SessionState, { hold = false } = {}): Promise<void> {
    return this.inOrder(rootId, async (root) => {
      if (!this.deps.sessions.has(ended.head.id)) return;
      const child = await this.deps.sessions.open(ended.head.id);
      // Its next turn may have begun by now.
      const state = { ...ended, head: child.head };
      const turn = unreportedTurn(state);
      if (!turn) return;
      await this.deliver(root, child.head, root, this.#reportOn(state), {
        id: REPORT_ID + turn.id,
        hold: hold || turn.outcome?.reason === "interrupted" || this.#isSpent(root) || wasStopped(root),
      });
      child.log.patch({ reportedTurnId: turn.id });
    });
  }

  /** Where sub-agents stand, and what they have queued for the parent, which then is not sent a second time. */
  read(rootId: string, childIds: string[]): Promise<string[]> {
    return this.inOrder(rootId, async (root) => {
      const texts: string[] = [];
      const taken: string[] = [];
      for (const id of childIds.filter(this.deps.sessions.has)) {
        const child = await this.deps.sessions.open(id);
        const last = child.log.state.turns.at(-1);
        const queued = root.head.queue.filter(({ fromSession }) => fromSession === id);
        const news = queued.filter((message) => message.id !== REPORT_ID + last?.id);
        texts.push(...news.map(({ text }) => text.replace(/^\/btw /, "")), this.#reportOn(child.log.state));
        taken.push(...queued.map((message) => message.id));
        if (last?.outcome) child.log.patch({ reportedTurnId: last.id });
        await child.log.flushed();
      }
      // Not through the mailbox, where a command may be waiting for the turn that asks.
      if (taken.length > 0) root.log.append({ type: "messages_dequeued", ids: taken });
      return texts;
    });
  }

  stopChildren(rootId: string): Promise<void> {
    return this.inOrder(rootId, async () => {
      for (const { id } of this.children(rootId).filter(isActive)) await (await this.deps.sessions.open(id)).stop();
    });
  }

  /** Sub-agents follow their parent's mode. One that a person made stricter stays so. */
  passModeDown(rootId: string): Promise<void> {
    return this.inOrder(rootId, async (root) => {
      const limit = root.head.config.mode;
      for (const { id } of this.children(rootId)) {
        const { log, head } = await this.deps.sessions.open(id);
        const mode = head.config.mode === head.modeLimit ? limit : limitMode(head.config.mode, limit);
        log.patch({ modeLimit: limit, config: { ...head.config, mode } });
      }
    });
  }

  #isSpent(root: Session): boolean {
    return (root.head.agentMessages ?? 0) >= this.settings.get().maxMessages;
  }

  #reportOn(state: SessionState): string {
    return reportOn(state, this.deps.workspaces.get(state.head.workspaceId).root);
  }
}

function wasStopped(session: Session): boolean {
  return session.log.state.turns.at(-1)?.outcome?.reason === "stopped";
}
