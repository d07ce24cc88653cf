import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import type { SessionSummary } from "@/lib/session/types";

/** The workspace's sessions, live, most recently active first. `sessions` is null until the server has answered. */
export const useSessionList = create<{ sessions: SessionSummary[] | null; error: string | null }>(() => ({
  sessions: null,
  error: null,
}));

api.sessions.list.subscribe(
  { workspaceId },
  {
    onData: (sessions) => useSessionList.setState({ sessions, error: null }),
    onError: ({ message }) => useSessionList.setState({ error: message }),
  },
);

export function titleOf(session: { title: string }): string {
  return session.title || t("New session");
}
