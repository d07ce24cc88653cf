import { z } from "zod";
import { isActive } from "@/lib/session/sub-agents";
import type { Deps } from "@/server/services";
import type { Session } from "@/server/sessions/session";
import type { Delegation } from "./request";

const STATUSES = {
  starting: "Pending",
  running: "Active",
  undoing: "Active",
  stopping: "Terminating",
  idle: "Idle",
} as const;

export const activitySchema = z.object({
  project_id: z.string(),
  session_id: z.string(),
  status: z.enum(["Pending", "Active", "Idle", "Terminating"]),
  queued: z.number().describe("How many messages wait."),
  backend: z.string(),
  model: z.string().nullable().describe("Null while a hosted agent is on its own default."),
  last_activity: z.iso.datetime(),
  created_at: z.iso.datetime(),
});
export type Activity = z.infer<typeof activitySchema>;

/** What a session's agent is doing. */
export async function activityOf({ providers }: Deps<"providers">, session: Session): Promise<Activity> {
  const { id, workspaceId, phase, queue, config, activeAt, createdAt } = session.head;
  const usual = config.backend === "builtin" ? providers.overview().effective.large : null;
  return {
    project_id: workspaceId,
    session_id: id,
    status: STATUSES[phase],
    queued: queue.length,
    backend: config.backend,
    model: config.model ?? (await session.describe()).setup.provider?.model ?? usual,
    last_activity: new Date(activeAt).toISOString(),
    created_at: new Date(createdAt).toISOString(),
  };
}

/** Both parts are read at one moment, so that a report shows in one or the other. */
export async function delegationOf(
  { sessions }: Deps<"sessions">,
  parent: Session,
  after?: string,
): Promise<Delegation> {
  const children = sessions
    .all()
    .filter((child) => child.parentId === parent.head.id && (isActive(child) || child.task?.unreported));
  const { turns } = parent.log.state;
  const later = after ? turns.slice(turns.findIndex(({ id }) => id === after) + 1) : [];
  const next = later.find(({ messages }) => messages.some(({ fromSession }) => fromSession));
  const opened = await Promise.all(children.map(({ id }) => sessions.open(id)));
  await parent.log.flushed();
  return {
    pending: opened.flatMap(({ head, log }) =>
      log.stored.turns.slice(-1).map(({ id }) => ({ session_id: head.id, turn_id: id })),
    ),
    next_turn_id: next?.id ?? null,
  };
}
