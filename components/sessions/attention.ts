import { create } from "zustand";
import { t } from "@/components/i18n";
import { useLayout, useNarrow } from "@/components/shell/layout";
import { useSessionId } from "@/components/shell/route";
import { toast } from "@/components/ui/toast";
import { isActive } from "@/lib/session/sub-agents";
import type { SessionSummary } from "@/lib/session/types";
import { showSession } from "./actions";
import { titleOf, useSessionList } from "./list";

/** The ids of sessions with news that nobody has looked at in this tab. */
export const useUnseen = create<string[]>(() => []);

const NEWS = {
  idle: { text: t("Finished"), show: toast.success },
  failed: { text: t("Failed"), show: toast.error },
  waiting: { text: t("Needs your answer"), show: toast.warning },
};

const WAITING_TOAST_MS = 30_000;

/** Each piece of news gets a toast of its own: one that reused an id would vanish with the toast it replaces. */
const toastIds = new Map<string, string | number>();

const inDialog = new Set<string>();

/** Counts a session as in sight, though it is not the open one, until the returned function is called. */
export function keepInSight(id: string): () => void {
  inDialog.add(id);
  markSeen(id);
  return () => void inDialog.delete(id);
}

/** Tells of sessions that finish or need an answer out of sight: by toast, in the tab's title and through the system. */
export function watchForAttention(): void {
  useSessionList.subscribe(({ sessions }, { sessions: earlier }) => {
    if (!sessions || !earlier) return;
    const before = new Map(earlier.map((session) => [session.id, session]));
    for (const session of sessions) {
      if (session.status === "working") markSeen(session.id);
      else if (hasNews(before.get(session.id), session)) announce(session, NEWS[session.status]);
      before.delete(session.id);
    }
    for (const deleted of before.keys()) markSeen(deleted);
  });
  useUnseen.subscribe(({ length }) => {
    document.title = (length > 0 ? `(${length}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  });
  useSessionId.subscribe(noticeLook);
  useLayout.subscribe(noticeLook);
  window.addEventListener("focus", noticeLook);
}

function hasNews(before: SessionSummary | undefined, now: SessionSummary): boolean {
  // A sub-agent's ending goes to its parent, which has news of its own once it has dealt with that.
  if (now.parentId && now.status !== "waiting") return false;
  if (!before) return now.status === "waiting";
  // A quick turn can start and end between two lists.
  if (before.activeAt !== now.activeAt) return now.status !== "waiting" || before.status !== "waiting";
  return before.status !== now.status && isActive(before);
}

function announce(session: SessionSummary, news: (typeof NEWS)[keyof typeof NEWS]): void {
  const onScreen = isOnScreen(session.id);
  if (onScreen && document.hasFocus()) return;
  markSeen(session.id);
  useUnseen.setState((ids) => [...ids, session.id], true);
  if (!onScreen) {
    const id = news.show(titleOf(session), {
      description: news.text,
      duration: session.status === "waiting" ? WAITING_TOAST_MS : undefined,
      action: { label: t("Open"), onClick: () => showSession(session) },
    });
    toastIds.set(session.id, id);
  }
  if (!document.hasFocus()) notifySystem(session, news.text);
}

function notifySystem(session: SessionSummary, body: string): void {
  if (systemNotifications() !== "granted") return;
  try {
    new Notification(titleOf(session), { body, tag: session.id }).onclick = () => {
      window.focus();
      showSession(session);
    };
  } catch {
    // Android allows them only from a service worker. The toast and the title still tell.
  }
}

/** Browsers offer them in a secure context only. */
export function systemNotifications(): NotificationPermission {
  return window.isSecureContext && "Notification" in window ? Notification.permission : "denied";
}

function isOnScreen(sessionId: string): boolean {
  if (inDialog.has(sessionId)) return true;
  const { pane, chatOpen } = useLayout.getState();
  return sessionId === useSessionId.getState() && (useNarrow.getState() ? pane === "chat" : chatOpen);
}

function noticeLook(): void {
  const id = useSessionId.getState();
  if (id !== null && isOnScreen(id)) markSeen(id);
}

function markSeen(id: string): void {
  if (!useUnseen.getState().includes(id)) return;
  useUnseen.setState((ids) => ids.filter((other) => other !== id), true);
  if (toastIds.has(id)) toast.dismiss(toastIds.get(id));
  toastIds.delete(id);
}
