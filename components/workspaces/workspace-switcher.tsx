import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Download, Folder, FolderOpen, FolderPlus, GitFork, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { boot, workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Menu, type MenuItem } from "@/components/ui/menu";
import { Badge } from "@/components/ui/states";
import {
  cloneRepository,
  closeWorkspace,
  deleteWorkspace,
  newWorkspace,
  newWorktreeSession,
  openFolder,
  removeWorktree,
  switchWorkspace,
} from "./actions";

export function WorkspaceSwitcher(): ReactNode {
  const { data: workspaces = [boot.workspace] } = useQuery(trpc.workspaces.list.queryOptions());
  const isWorktree = boot.workspace.parentId !== null;
  const ordered = workspaces
    .filter(({ parentId }) => !workspaces.some(({ id }) => id === parentId))
    .flatMap((parent) => [parent, ...workspaces.filter(({ parentId }) => parentId === parent.id)]);
  const items: MenuItem[] = [
    { heading: t("Workspaces") },
    ...ordered.map(({ id, name, root, parentId }) => ({
      label: name,
      description: parentId ? t("Worktree") : shorten(root),
      icon: parentId ? GitFork : Folder,
      checked: id === workspaceId,
      run: () => id !== workspaceId && switchWorkspace(id),
    })),
    "separator",
    { needs: "admin", label: t("New workspace"), icon: FolderPlus, run: newWorkspace },
    { needs: "admin", label: t("Open a folder"), icon: FolderOpen, run: openFolder },
    { needs: "admin", label: t("Clone a repository"), icon: Download, run: cloneRepository },
    { needs: "run", label: t("New session in a worktree"), icon: GitFork, run: newWorktreeSession },
    !boot.isHome && "separator",
    !boot.isHome && !isWorktree && { needs: "admin", label: t("Close workspace"), icon: X, run: closeWorkspace },
    !boot.isHome &&
      !isWorktree &&
      boot.team?.pods === true && {
        needs: "admin",
        label: t("Delete workspace"),
        icon: Trash2,
        danger: true,
        run: deleteWorkspace,
      },
    !boot.isHome &&
      isWorktree && { needs: "run", label: t("Remove worktree"), icon: Trash2, danger: true, run: removeWorktree },
  ];
  return (
    <Menu items={items}>
      <button
        type="button"
        data-workspace-switcher
        title={boot.workspace.root}
        className="flex h-7 min-w-0 items-center gap-1.5 rounded-md px-1.5 font-medium hover:bg-hover"
      >
        <span className="sr-only">{t("Workspace")}</span> <span className="truncate">{boot.workspace.name}</span>
        {isWorktree && <Badge tone="accent">{t("Worktree")}</Badge>}
        <ChevronDown className="size-3.5 shrink-0 text-muted" aria-hidden />
      </button>
    </Menu>
  );
}

const MAX_PATH_CHARS = 44;

function shorten(path: string): string {
  return path.length > MAX_PATH_CHARS ? `…${path.slice(-MAX_PATH_CHARS)}` : path;
}
