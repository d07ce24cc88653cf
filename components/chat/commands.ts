import { startComparison } from "@/components/compare/actions";
import { t } from "@/components/i18n";
import { currentSession, isRunning } from "@/components/session/store";
import {
  copySessionLink,
  deleteSession,
  exportSession,
  NEW_SESSION_KEYS,
  newSession,
  setArchived,
} from "@/components/sessions/actions";
import type { Command } from "@/components/shell/command";
import { showChat } from "@/components/shell/layout";
import type { SessionHead } from "@/lib/session/types";
import { useRenaming } from "./chat-header";
import {
  ALLOW_KEYS,
  answerRequest,
  canRetry,
  firstOpenRequest,
  fork,
  lastFinishedTurn,
  REJECT_KEYS,
  redo,
  retryLastTurn,
  undoLastTurn,
} from "./turn-actions";

function onSession(run: (head: SessionHead) => unknown, when = (_head: SessionHead) => true) {
  return {
    when() {
      const session = currentSession();
      return session !== null && when(session.head);
    },
    run() {
      const session = currentSession();
      return session && run(session.head);
    },
  };
}

function onPermission(kind: "allow" | "reject") {
  return {
    when: () => firstOpenRequest(currentSession())?.type === "permission",
    run() {
      const request = firstOpenRequest(currentSession());
      showChat();
      return request && answerRequest(request.id, { kind });
    },
  };
}

export const chatCommands: Command[] = [
  { id: "chat.new", needs: "run", title: t("New Session"), keys: NEW_SESSION_KEYS, run: newSession },
  { id: "chat.compare", needs: "run", title: t("Send One Prompt to Several Agents"), run: startComparison },
  { id: "chat.allow", needs: "run", title: t("Allow the Agent's Request"), keys: ALLOW_KEYS, ...onPermission("allow") },
  {
    id: "chat.reject",
    needs: "run",
    title: t("Reject the Agent's Request"),
    keys: REJECT_KEYS,
    ...onPermission("reject"),
  },
  {
    id: "chat.retry",
    needs: "run",
    title: t("Retry Last Turn"),
    when: () => canRetry(lastFinishedTurn()),
    run: retryLastTurn,
  },
  {
    id: "chat.undo",
    needs: "run",
    title: t("Undo Last Turn"),
    when: () => lastFinishedTurn() !== undefined,
    run: undoLastTurn,
  },
  {
    id: "chat.redo",
    needs: "run",
    title: t("Redo Turn"),
    ...onSession(
      () => redo(false),
      (head) => head.redoCount > 0 && !isRunning(currentSession()),
    ),
  },
  {
    id: "chat.fork",
    needs: "run",
    title: t("Fork Session"),
    when: () => lastFinishedTurn() !== undefined,
    run() {
      const turn = lastFinishedTurn();
      return turn && fork(turn);
    },
  },
  {
    id: "chat.rename",
    needs: "run",
    title: t("Rename Session"),
    ...onSession(({ id }) => {
      showChat();
      useRenaming.setState(id, true);
    }),
  },
  { id: "chat.copyLink", title: t("Copy Link to Session"), ...onSession(copySessionLink) },
  { id: "chat.export", title: t("Export Session as Markdown"), ...onSession(exportSession) },
  {
    id: "chat.archive",
    needs: "run",
    title: t("Archive Session"),
    ...onSession(
      (head) => setArchived(head, true),
      (head) => !head.archived,
    ),
  },
  { id: "chat.delete", needs: "run", title: t("Delete Session"), ...onSession(deleteSession) },
];
