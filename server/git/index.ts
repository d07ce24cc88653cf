import type { CloneUpdate } from "@/lib/git/types";
import { KeyedQueue } from "@/lib/keyed-queue";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { clone } from "./clone";
import { LiveStatus } from "./live-status";

export interface Git {
  status(workspaceId: string): LiveStatus;
  /** Runs one of a person's git actions, after those before it. It resolves once the status shows the result. */
  change<T>(workspaceId: string, action: (runner: Runner) => Promise<T>, options?: ChangeOptions): Promise<T>;
  clone(url: string, signal?: AbortSignal): AsyncGenerator<CloneUpdate>;
}

interface ChangeOptions {
  /** The files it may write. Running turns are told, so that undo does not take these changes for the agent's. */
  writes?: string[] | "any";
}

export function createGit(deps: Deps<"config" | "lifetime" | "workspaces" | "documents" | "checkpoints">): Git {
  const { lifetime, workspaces, documents, checkpoints } = deps;
  const statuses = new Map<string, LiveStatus>();
  const queues = new KeyedQueue();

  lifetime.onClose(documents.onPersonWrite(({ workspaceId }) => statuses.get(workspaceId)?.hint()));
  lifetime.onClose(checkpoints.onChange((workspaceId) => statuses.get(workspaceId)?.hint()));
  lifetime.onClose(() => {
    for (const status of statuses.values()) status.stop();
  });

  return {
    status(workspaceId) {
      const status = statuses.get(workspaceId) ?? new LiveStatus(() => workspaces.runner(workspaceId));
      statuses.set(workspaceId, status);
      return status;
    },
    change(workspaceId, action, { writes } = {}) {
      const note = (): void => {
        if (writes) checkpoints.noteOutsideChange(workspaceId, writes === "any" ? undefined : writes);
      };
      return queues.add(workspaceId, async () => {
        note();
        try {
          return await action(workspaces.runner(workspaceId));
        } finally {
          note();
          await statuses.get(workspaceId)?.refresh();
        }
      });
    },
    clone: (url, signal) => clone(workspaces, url, signal),
  };
}
