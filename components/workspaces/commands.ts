import { boot } from "@/components/api/boot";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import {
  cloneRepository,
  closeWorkspace,
  deleteWorkspace,
  newWorkspace,
  newWorktreeSession,
  openFolder,
  removeWorktree,
} from "./actions";

const isWorktree = boot.workspace.parentId !== null;

/** The menu opens on a key or a pointer, not on a click, and only once the palette has let go of the focus. */
function openSwitcher(): void {
  setTimeout(() =>
    document
      .querySelector("[data-workspace-switcher]")
      ?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true })),
  );
}

export const workspacesCommands: Command[] = [
  { id: "workspaces.switch", title: t("Workspace: Switch"), run: openSwitcher },
  { id: "workspaces.create", needs: "admin", title: t("Workspace: New"), run: newWorkspace },
  { id: "workspaces.open", needs: "admin", title: t("Workspace: Open a Folder"), run: openFolder },
  { id: "workspaces.clone", needs: "admin", title: t("Git: Clone a Repository"), run: cloneRepository },
  {
    id: "workspaces.worktree",
    needs: "run",
    title: t("Workspace: New Session in a Worktree"),
    run: newWorktreeSession,
  },
  {
    id: "workspaces.close",
    needs: "admin",
    title: t("Workspace: Close"),
    when: () => !boot.isHome && !isWorktree,
    run: closeWorkspace,
  },
  {
    id: "workspaces.delete",
    needs: "admin",
    title: t("Workspace: Delete with Its Volume"),
    when: () => boot.team?.pods === true && !boot.isHome && !isWorktree,
    run: deleteWorkspace,
  },
  {
    id: "workspaces.removeWorktree",
    needs: "run",
    title: t("Workspace: Remove This Worktree"),
    when: () => isWorktree,
    run: removeWorktree,
  },
];
