import { create } from "zustand";
import { showChat } from "@/components/shell/layout";
import { useSessionId } from "@/components/shell/route";
import { uniqueAttachments } from "@/lib/attachments";
import type { Attachment } from "@/lib/session/inputs";
import type { Turn } from "@/lib/session/types";
import { readStored, writeStored } from "./storage";

export interface DraftContent {
  text: string;
  attachments: Attachment[];
}

export interface Draft extends DraftContent {
  /** While a turn's message is being edited: that turn, and the draft that made way for it. */
  retry: { turnId: string; setAside: DraftContent } | null;
  /** While walking the input history. Position 0 is the unsent text, and `texts` keeps what was left at each. */
  recall: { position: number; texts: Record<number, string> } | null;
}

export const EMPTY_DRAFT: Draft = { text: "", attachments: [], retry: null, recall: null };

const NEW_SESSION = "new";
/** Spares a long draft from being written out at every keystroke. */
const SAVE_DELAY_MS = 250;

const useDrafts = create<Record<string, Draft>>(() => ({}));
const stored = new Map<string, Draft>();
const unsaved = new Set<string>();
let saveTimer: ReturnType<typeof setTimeout> | undefined;

/** True from when the composer is asked to take the focus until it has. It may not be on screen yet. */
export const useFocusWanted = create<boolean>(() => false);

/** Names the open session's draft. */
export function draftKey(sessionId = useSessionId.getState()): string {
  return sessionId === null ? NEW_SESSION : `s.${sessionId}`;
}

export function getDraft(key = draftKey()): Draft {
  return useDrafts.getState()[key] ?? storedDraft(key);
}

export function useDraft<T>(key: string, selector: (draft: Draft) => T): T {
  return useDrafts((drafts) => selector(drafts[key] ?? storedDraft(key)));
}

export function updateDraft(key: string, change: Partial<Draft> | ((draft: Draft) => Partial<Draft>)): void {
  const draft = getDraft(key);
  useDrafts.setState({ [key]: { ...draft, ...(typeof change === "function" ? change(draft) : change) } });
  unsaved.add(key);
  saveTimer ??= setTimeout(saveDrafts, SAVE_DELAY_MS);
}

export function saveDrafts(): void {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  for (const key of unsaved) {
    const draft = getDraft(key);
    writeStored(`draft.${key}`, draft.text || draft.attachments.length || draft.retry || draft.recall ? draft : null);
  }
  unsaved.clear();
}

window.addEventListener("pagehide", saveDrafts);

function storedDraft(key: string): Draft {
  const draft = stored.get(key) ?? { ...EMPTY_DRAFT, ...readStored<Draft>(`draft.${key}`) };
  stored.set(key, draft);
  return draft;
}

export function joinContent(first: DraftContent, second: DraftContent): DraftContent {
  return {
    text: [first.text, second.text].filter(Boolean).join("\n\n"),
    attachments: uniqueAttachments([...first.attachments, ...second.attachments]),
  };
}

export function attach(key: string, attachment: Attachment): void {
  updateDraft(key, ({ attachments }) => ({ attachments: uniqueAttachments([...attachments, attachment]) }));
}

export function focusComposer(): void {
  showChat();
  useFocusWanted.setState(true, true);
}

/** Adds a chip to the open session's draft, shows the chat and focuses the composer. */
export function addToChat(attachment: Attachment): void {
  attach(draftKey(), attachment);
  focusComposer();
}

/** Replaces the text of the open session's draft and focuses the composer. */
export function setDraftText(text: string): void {
  updateDraft(draftKey(), { text, recall: null });
  focusComposer();
}

/** Puts a turn's message back in the composer. Sending it replaces that turn. */
export function beginRetry(turn: Turn): void {
  const messages = turn.messages.filter(({ visibility }) => visibility === "visible");
  updateDraft(draftKey(), ({ text, attachments, retry, recall }) => ({
    text: messages.map((message) => message.text).join("\n\n"),
    attachments: uniqueAttachments(messages.flatMap((message) => message.attachments)),
    retry: {
      turnId: turn.id,
      setAside: retry?.setAside ?? { text: recall?.texts[0] ?? text, attachments },
    },
    recall: null,
  }));
  focusComposer();
}

export function cancelRetry(key: string): void {
  updateDraft(key, ({ retry }) => (retry ? { ...EMPTY_DRAFT, ...retry.setAside } : {}));
}
