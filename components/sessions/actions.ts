import { Archive, ArchiveRestore, Download, Link, Pencil, SlidersHorizontal, Trash2 } from "lucide-react";
import { showSessionConfig } from "@/components/agent-types/commands";
import { boot, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { focusComposer } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { showChat } from "@/components/shell/layout";
import { openSession, sessionUrl, useSessionId } from "@/components/shell/route";
import { copyText } from "@/components/ui/clipboard";
import { confirm } from "@/components/ui/dialog";
import { download } from "@/components/ui/download";
import type { MenuItem } from "@/components/ui/menu";
import { reportError, toast } from "@/components/ui/toast";
import { switchWorkspace } from "@/components/workspaces/actions";
import type { SessionSummary } from "@/lib/session/types";
import { titleOf, useSessionList } from "./list";

type Target = Pick<SessionSummary, "id" | "title" | "archived">;
type Placed = Target & Pick<SessionSummary, "workspaceId" | "ownFolder">;

export const NEW_SESSION_KEYS = "$mod+Alt+KeyN";

export function newSession(): void {
  openSession(null);
  showChat();
  focusComposer();
}

export function showSession({ id, workspaceId }: Pick<SessionSummary, "id" | "workspaceId">): void {
  openSession(id, { workspaceId });
  showChat();
}

export async function copySessionLink({ id }: Target): Promise<void> {
  if (await copyText(sessionUrl(id))) toast.success(t("Link copied"));
}

export function exportSession({ id }: Target): void {
  download(appUrl(`/api/sessions/${id}/export`));
}

export function renameSession({ id }: Target, title: string): Promise<void> {
  return api.sessions.rename.mutate({ sessionId: id, title }).then(() => {}, reportError);
}

export function stopSession({ id }: Target): Promise<void> {
  return api.sessions.stop.mutate({ sessionId: id }).then(() => {}, reportError);
}

export function setArchived({ id }: Target, archived: boolean): Promise<void> {
  return api.sessions.archive.mutate({ sessionId: id, archived }).then(() => {}, reportError);
}

export async function deleteSession(session: Placed): Promise<void> {
  const hasSubAgents = useSessionList.getState().sessions?.some(({ parentId }) => parentId === session.id);
  const sure = await confirm({
    title: t("Delete “{title}”?", { title: titleOf(session) }),
    description: hasSubAgents
      ? t("The conversation and those of its sub-agents are deleted for everyone, for good. Files stay as they are.")
      : t("The conversation is deleted for everyone, for good. Files stay as they are."),
    action: t("Delete"),
    danger: true,
  });
  if (!sure) return;
  await api.sessions.delete.mutate({ sessionId: session.id }).then(() => {
    // A folder that was made for this session may be gone with it.
    if (session.ownFolder && session.workspaceId === workspaceId) switchWorkspace(boot.workspace.parentId ?? "");
    else if (useSessionId.getState() === session.id) openSession(null, { replace: true });
  }, reportError);
}

/** What can be done to any session, in the chat's header and in the list alike. */
export function sessionMenuItems(session: Placed, startRename: () => void): MenuItem[] {
  return [
    { needs: "edit", label: t("Rename"), icon: Pencil, run: startRename },
    { label: t("Copy link"), icon: Link, run: () => copySessionLink(session) },
    { label: t("Export as Markdown"), icon: Download, run: () => exportSession(session) },
    { label: t("Session configuration"), icon: SlidersHorizontal, run: () => showSessionConfig(session.id) },
    "separator",
    session.archived
      ? { needs: "edit", label: t("Unarchive"), icon: ArchiveRestore, run: () => setArchived(session, false) }
      : { needs: "edit", label: t("Archive"), icon: Archive, run: () => setArchived(session, true) },
    { needs: "edit", label: t("Delete"), icon: Trash2, danger: true, run: () => deleteSession(session) },
  ];
}
