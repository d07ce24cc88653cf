import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { reportError } from "@/components/ui/toast";

export function switchWorkspace(id: string): void {
  window.location.assign(appUrl(`/?workspace=${encodeURIComponent(id)}`));
}

/** Makes a git worktree of this workspace and opens it with the composer ready. Failures are shown as a toast. */
export async function newWorktreeSession(): Promise<void> {
  try {
    switchWorkspace((await api.workspaces.addWorktree.mutate({ workspaceId })).id);
  } catch (error) {
    reportError(error);
  }
}
