import { Archive, ArchiveRestore, Download, Link, Pencil, SlidersHorizontal, Trash2 } from "lucide-react";
import { showSessionConfig } from "@/components/agent-types/commands";
import { api } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { focusComposer } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { showChat } from "@/components/shell/layout";
import { openSession, sessionUrl, useSessionId } from "@/components/shell/route";
import { copyText } from "@/components/ui/clipboard";
import { confirm } from "@/components/ui/dialog";
import type { MenuItem } from "@/components/ui/menu";
import { reportError, toast } from "@/components/ui/toast";
import type { SessionSummary } from "@/lib/session/types";
import { titleOf } from "./list";

type Target = Pick<SessionSummary, "id" | "title" | "archived">;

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
  Object.assign(document.createElement("a"), { href: appUrl(`/api/sessions/${id}/export`), download: "" }).click();
}

export function renameSession({ id }: Target, title: string): Promise<void> {
  return api.sessions.rename.mutate({ sessionId: id, title }).then(() => {}, reportError);
}

export function setArchived({ id }: Target, archived: boolean): Promise<void> {
  return api.sessions.archive.mutate({ sessionId: id, archived }).then(() => {}, reportError);
}

export async function deleteSession(session: Target): Promise<void> {
  const sure = await confirm({
    title: t("Delete “{title}”?", { title: titleOf(session) }),
    description: t("The conversation is deleted for everyone, for good. Files stay as they are."),
    action: t("Delete"),
    danger: true,
  });
  if (!sure) return;
  await api.sessions.delete.mutate({ sessionId: session.id }).then(() => {
    if (useSessionId.getState() === session.id) openSession(null, { replace: true });
  }, reportError);
}

/** What can be done to any session, in the chat's header and in the list alike. */
export function sessionMenuItems(session: Target, startRename: () => void): MenuItem[] {
  return [
    { label: t("Rename"), icon: Pencil, run: startRename },
    { label: t("Copy link"), icon: Link, run: () => copySessionLink(session) },
    { label: t("Export as Markdown"), icon: Download, run: () => exportSession(session) },
    { label: t("Session configuration"), icon: SlidersHorizontal, run: () => showSessionConfig(session.id) },
    "separator",
    session.archived
      ? { label: t("Unarchive"), icon: ArchiveRestore, run: () => setArchived(session, false) }
      : { label: t("Archive"), icon: Archive, run: () => setArchived(session, true) },
    { label: t("Delete"), icon: Trash2, danger: true, run: () => deleteSession(session) },
  ];
}
