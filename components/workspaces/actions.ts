import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { reportError, toast } from "@/components/ui/toast";

export function switchWorkspace(id: string): void {
  window.location.assign(appUrl("/", { workspace: id }));
}

/** Makes a git worktree of this workspace and opens it with the composer ready. Failures are shown as a toast. */
export async function newWorktreeSession(): Promise<void> {
  const waiting = toast.loading(t("Making a worktree"));
  try {
    switchWorkspace((await api.workspaces.addWorktree.mutate({ workspaceId })).id);
  } catch (error) {
    toast.dismiss(waiting);
    reportError(error);
  }
}

function withDialogs(show: (dialogs: typeof import("./dialogs")) => Promise<void>): Promise<void> {
  return import("./dialogs").then(show).catch(reportError);
}

export const newWorkspace = (): Promise<void> => withDialogs((dialogs) => dialogs.askForName());
export const openFolder = (): Promise<void> => withDialogs((dialogs) => dialogs.askForFolder());
export const cloneRepository = (): Promise<void> => withDialogs((dialogs) => dialogs.askForClone());
export const closeWorkspace = (): Promise<void> => withDialogs((dialogs) => dialogs.askToClose());
export const deleteWorkspace = (): Promise<void> => withDialogs((dialogs) => dialogs.askToDelete());
export const removeWorktree = (): Promise<void> => withDialogs((dialogs) => dialogs.askToRemoveWorktree());
