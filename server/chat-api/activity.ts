import { z } from "zod";
import type { Deps } from "@/server/services";
import type { Session } from "@/server/sessions/session";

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
