import { create } from "zustand";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { noteTyping } from "@/components/presence/store";
import { confirmUndo } from "@/components/review/actions";
import { currentSession, openSessionId, sendMessage } from "@/components/session/store";
import { reportError } from "@/components/ui/toast";
import { MAX_MESSAGE_CHARS } from "@/lib/session/limits";
import { asideText } from "@/lib/session/message";
import { draftConfig } from "./config";
import { type Draft, draftKey, EMPTY_DRAFT, getDraft, joinContent, saveDrafts, updateDraft } from "./draft";
import { rememberInput } from "./history";
import { describeFailure, dismissUpload, runningUploads, uploadsSettled, useUploads } from "./uploads";

/** The draft whose send is waiting, for its uploads or for the person to confirm a retry. */
export const useWaitingDraft = create<string | null>(() => null);

/** Sends the open session's draft. Whatever stops it, the text and the attachments stay in the composer. */
export async function sendDraft(): Promise<void> {
  noteTyping("");
  const key = draftKey();
  if (useWaitingDraft.getState() === key) return;
  try {
    if (runningUploads(key).length > 0) await waitFor(key, uploadsSettled(key));
    if (key !== draftKey() || !isSendable(getDraft(key))) return;

    const turnId = turnToReplace(key);
    const sessionId = openSessionId();
    const force = turnId && sessionId ? await waitFor(key, confirmUndo(sessionId, turnId)) : [];
    if (force && key === draftKey()) await deliver(key, turnId ? { turnId, force } : undefined);
  } catch (error) {
    reportError(error);
  }
}

export function stopTurn(): void {
  const sessionId = openSessionId();
  if (sessionId) api.sessions.stop.mutate({ sessionId }).catch(reportError);
}

function isSendable({ text, attachments }: Draft): boolean {
  if (text.length > MAX_MESSAGE_CHARS) {
    const count = MAX_MESSAGE_CHARS.toLocaleString("en");
    throw new Error(t("A message holds at most {count} characters. Attach the text as a file.", { count }));
  }
  return attachments.length > 0 || (asideText(text) ?? text).trim() !== "";
}

/** A retry that was begun before the latest turn would take back more than the person saw. */
function turnToReplace(key: string): string | undefined {
  const { retry } = getDraft(key);
  const session = currentSession();
  if (!retry || !session || session.turns.at(-1)?.id === retry.turnId) return retry?.turnId;
  updateDraft(key, (draft) => ({ ...joinContent(draft, retry.setAside), retry: null }));
  throw new Error(t("The conversation has changed since you chose to retry. Send again to add this as a new message."));
}

async function waitFor<T>(key: string, work: Promise<T>): Promise<T> {
  useWaitingDraft.setState(key, true);
  try {
    return await work;
  } finally {
    useWaitingDraft.setState((waiting) => (waiting === key ? null : waiting), true);
  }
}

async function deliver(key: string, replaces: { turnId: string; force: string[] } | undefined): Promise<void> {
  const { text, attachments, retry, recall } = getDraft(key);
  updateDraft(key, { ...EMPTY_DRAFT, ...(retry?.setAside ?? { text: recall?.texts[0] ?? "" }) });
  const sent = sendMessage({ text, attachments, config: draftConfig(), replaces });
  saveDrafts();
  rememberInput(text);
  for (const upload of useUploads.getState().filter((failed) => failed.draftKey === key)) {
    reportError(describeFailure(upload));
    dismissUpload(upload);
  }
  try {
    await sent;
  } catch (error) {
    updateDraft(key, (since) =>
      retry
        ? { text, attachments, retry: { ...retry, setAside: { text: since.text, attachments: since.attachments } } }
        : joinContent({ text, attachments }, since),
    );
    throw error;
  }
}
