import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { applyDelta } from "@/lib/deltas";
import type { SessionSummary } from "@/lib/session/types";

/** The workspace's sessions, live, most recently active first. `sessions` is null until the server has answered. */
export const useSessionList = create<{ sessions: SessionSummary[] | null; error: string | null }>(() => ({
  sessions: null,
  error: null,
}));

const known = new Map<string, SessionSummary>();

api.sessions.list.subscribe(
  { workspaceId },
  {
    onData(delta) {
      const sessions = applyDelta(known, delta).sort((a, b) => b.activeAt - a.activeAt);
      useSessionList.setState({ sessions, error: null });
    },
    onError: ({ message }) => useSessionList.setState({ error: message }),
  },
);

export function titleOf(session: { title: string }): string {
  return session.title || t("New session");
}
