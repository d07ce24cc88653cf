import { AppError } from "@/lib/errors";
import { isActive } from "@/lib/session/sub-agents";
import type { Deps } from "@/server/services";

/** Guards what would merge or remove a workspace's files from under an agent. */
export function refuseWhileWorking({ sessions }: Deps<"sessions">, workspaceId: string): void {
  if (sessions.list(workspaceId).some((session) => session.workspaceId === workspaceId && isActive(session)))
    throw new AppError("conflict", "An agent is still working there. Stop it, or wait for its turn to end.");
}
