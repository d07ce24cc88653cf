import { nanoid } from "nanoid";
import { api } from "@/components/api/client";
import { beginRetry } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { confirmUndo } from "@/components/review/actions";
import { currentSession, isRunning, openSessionId, sendMessage } from "@/components/session/store";
import { openSession } from "@/components/shell/route";
import { reportError, toast } from "@/components/ui/toast";
import type { Answer, SessionConfig } from "@/lib/session/inputs";
import { isOpenRequest } from "@/lib/session/reducer";
import type { RequestPart, SessionState, Turn } from "@/lib/session/types";
import { isShown } from "./log/rows";

export const ALLOW_KEYS = "Alt+Shift+KeyY";
export const REJECT_KEYS = "Alt+Shift+KeyN";

/** The turn that retry and undo act on: none in an empty session or during a turn. */
export function lastFinishedTurn(): Turn | undefined {
  const session = currentSession();
  return isRunning(session) ? undefined : session?.turns.at(-1);
}

export function canRetry(turn: Turn | undefined): turn is Turn {
  return turn?.messages.some(isShown) ?? false;
}

export function retryLastTurn(): void {
  const turn = lastFinishedTurn();
  if (canRetry(turn)) beginRetry(turn);
}

export async function undoLastTurn(): Promise<void> {
  const turn = lastFinishedTurn();
  if (turn) await undoFrom(turn);
}

export function undoFrom(turn: Turn): Promise<void> {
  return inOpenSession(async (sessionId) => {
    const force = await confirmUndo(sessionId, turn.id);
    if (force) await api.sessions.undo.mutate({ sessionId, turnId: turn.id, force });
  });
}

export function redo(all: boolean): Promise<void> {
  return inOpenSession(async (sessionId) => {
    const leftAlone = await api.sessions.redo.mutate({ sessionId, all });
    if (leftAlone.length === 0) return;
    toast.warning(t("Some files changed since the undo and were left alone"), { description: leftAlone.join(", ") });
  });
}

/** Sends a turn's message again as it was, in place of that turn. */
export function resend(turn: Turn): Promise<void> {
  return inOpenSession(async (sessionId) => {
    const force = await confirmUndo(sessionId, turn.id);
    if (!force || openSessionId() !== sessionId) return;
    await sendMessage({
      text: turn.messages.map((message) => message.text).join("\n\n"),
      attachments: turn.messages.flatMap((message) => message.attachments),
      replaces: { turnId: turn.id, force },
    });
  });
}

export function askToContinue(): Promise<void> {
  return sendMessage({ text: t("Continue where you left off."), attachments: [] }).catch(reportError);
}

export function fork(turn: Turn, config?: SessionConfig): Promise<void> {
  return inOpenSession(async (sessionId) => {
    const newSessionId = nanoid();
    await api.sessions.fork.mutate({ sessionId, newSessionId, throughIndex: turn.index, config });
    openSession(newSessionId);
    toast.success(t("Forked into a new session"));
  });
}

export function firstOpenRequest(session: SessionState | null): RequestPart | undefined {
  return isRunning(session) ? session?.turns.at(-1)?.parts.find(isOpenRequest) : undefined;
}

export function answerRequest(requestId: string, answer: Answer): Promise<void> {
  return inOpenSession(async (sessionId) => {
    const counted = await api.sessions.answer.mutate({ sessionId, requestId, answer });
    if (!counted) toast(t("That request was already answered or cancelled"));
  });
}

async function inOpenSession(action: (sessionId: string) => Promise<void>): Promise<void> {
  const sessionId = openSessionId();
  if (sessionId !== null) await action(sessionId).catch(reportError);
}
