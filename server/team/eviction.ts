import type { SessionHead } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import type { Session } from "@/server/sessions/session";
import type { Team } from "./team";

type Needs = Deps<"log" | "workspaces" | "sessions" | "terminals" | "automations">;

/** Ends what a person has under way when they lose the role, account or link that let them start it. */
export function endWorkWithAccess(team: Team, { log, workspaces, sessions, terminals, automations }: Needs): void {
  const { roster, shares } = team;
  const evicted = new Set<string>();

  const hasTalkLink = (sessionId: string): boolean => shares.of(sessionId).some(({ kind }) => kind === "talk");
  const mayWork = (personId: string, { id, parentId, workspaceId }: SessionHead): boolean =>
    roster.can(personId, "run", workspaceId) || (roster.has(personId) && hasTalkLink(parentId ?? id));

  /** The queue goes first, or stopping the turn could start their next message. */
  async function leave(session: Session, isOut: (personId: string) => boolean): Promise<void> {
    const queued = session.head.queue.filter(({ author }) => isOut(author.id)).map(({ id }) => id);
    if (queued.length > 0) await session.removeQueued(queued);
    const author = session.log.state.turns.at(-1)?.messages[0]?.author;
    if (!author || !isOut(author.id)) return;
    evicted.add(author.id);
    // An idle agent too, since it holds their background commands.
    await session.releaseAgent();
  }

  async function cancelRuns(personId: string, workspaceId: string): Promise<void> {
    for (const automation of await automations.list(workspaceId)) {
      for (const { id, status } of await automations.history(workspaceId, automation.id)) {
        if (status === "running" && (await automations.run(workspaceId, id)).owner.id === personId)
          await automations.execution(workspaceId, id).cancel();
      }
    }
  }

  /** One failure must not leave the rest running. */
  async function settleAll(jobs: Promise<void>[]): Promise<void> {
    for (const result of await Promise.allSettled(jobs)) {
      if (result.status === "rejected") log.warn({ err: result.reason }, "Could not end a person's work");
    }
  }

  team.afterLoss(async (personId, workspaceIds) => {
    evicted.add(personId);
    const lost = workspaces.list().flatMap(({ id }) => (workspaceIds.includes(id) ? id : []));
    await settleAll([
      ...(await sessions.inMemory())
        .filter(({ head }) => lost.includes(head.workspaceId))
        .map((session) => leave(session, (id) => id === personId)),
      ...lost.flatMap((id) => [terminals.closeOpenedBy(id, personId), cancelRuns(personId, id)]),
    ]);
  });

  team.onEvent(async ({ action, detail, sessionId }) => {
    if (action !== "share.revoked" || detail !== "talk") return;
    await settleAll(
      (await sessions.inMemory())
        .filter(({ head }) => (head.parentId ?? head.id) === sessionId)
        .map((session) => leave(session, (id) => roster.has(id) && !mayWork(id, session.head))),
    );
  });

  // A sub-agent's report, or a queue that is resumed later, would start another turn on their account.
  sessions.onEvent(async ({ event, state: { head } }) => {
    const personId = event.type === "turn_started" && event.messages[0]?.author.id;
    if (personId && evicted.has(personId) && !mayWork(personId, head)) await (await sessions.open(head.id)).stop();
  });
}
