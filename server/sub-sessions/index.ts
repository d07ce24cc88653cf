import type { SessionHead } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import type { Entry } from "@/server/sessions/rows";
import type { Setting } from "@/server/store/settings";
import { Comparisons } from "./comparisons";
import { type FolderDeps, Folders } from "./folders";
import { DEFAULT_SETTINGS, type SubAgentSettings, subAgentSettingsSchema } from "./settings";
import { registerTools } from "./tools";
import { Trees } from "./tree";

export interface SubSessions {
  readonly settings: Setting<SubAgentSettings>;
  readonly folders: Folders;
  readonly comparisons: Comparisons;
}

/** All that it knows of a tree is in the heads of its sessions, so a restart loses none of it. */
export async function createSubSessions(
  deps: FolderDeps & Deps<"log" | "lifetime" | "agentTypes" | "sessionTools">,
): Promise<SubSessions> {
  const { sessions, lifetime } = deps;
  const settings = deps.settings.define("sub-sessions", subAgentSettingsSchema, DEFAULT_SETTINGS);
  const folders = new Folders(deps);
  const trees = new Trees(deps, settings);
  const warn = (error: unknown): void => deps.log.warn({ err: error }, "Could not update a sub-agent");
  registerTools({ ...deps, settings, folders, trees });

  async function follow({ event, state }: Entry): Promise<void> {
    const { head } = state;
    const { id, parentId } = head;
    const rootId = parentId ?? id;
    if (!sessions.has(rootId)) return;
    if (event.type === "message_queued" && !event.message.fromSession && (parentId || head.agentMessages)) {
      (await sessions.open(rootId)).log.patch({ agentMessages: 0 });
    } else if (parentId && event.type === "usage_added" && event.usage.costUsd !== null) {
      const { log } = await sessions.open(parentId);
      log.patch({ subCostUsd: (log.state.head.subCostUsd ?? 0) + event.usage.costUsd });
    } else if (parentId && event.type === "turn_ended") {
      await trees.report(parentId, state);
    } else if (event.type === "turn_started" || (event.type === "head_changed" && event.patch.config)) {
      const hasHadChildren = head.agentMessages !== undefined;
      if (hasHadChildren) await trees.passModeDown(id);
    }
  }

  /** A folder goes with its last session, unless work would be lost. */
  async function tidy({ id, workspaceId }: SessionHead): Promise<void> {
    for (const child of sessions.all().filter(({ parentId }) => parentId === id)) {
      if (sessions.has(child.id)) await sessions.delete(await sessions.open(child.id));
    }
    const unused = folders.has(workspaceId) && !sessions.all().some((other) => other.workspaceId === workspaceId);
    if (unused && !(await folders.holdsWork(workspaceId))) await folders.discard(workspaceId);
  }

  lifetime.onClose(sessions.onEvent(follow));
  lifetime.onClose(
    sessions.onStop(({ head }) => void (sessions.has(head.id) && trees.stopChildren(head.id).catch(warn))),
  );
  sessions.afterDelete((head) => tidy(head).catch(warn));
  // No agent starts just because the server did: what was left unreported waits in the parent's queue.
  for (const { id, parentId, task } of sessions.all()) {
    if (!parentId || !task?.unreported) continue;
    await trees.report(parentId, (await sessions.open(id)).log.state, { hold: true }).catch(warn);
  }
  return { settings, folders, comparisons: new Comparisons(deps, folders) };
}
