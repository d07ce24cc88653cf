import { create } from "zustand";
import { storageScope, workspaceId } from "@/components/api/boot";
import { api, wasRefused } from "@/components/api/client";
import { t } from "@/components/i18n";
import { openSession } from "@/components/shell/route";
import { toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import type { MessageInput, SessionConfig } from "@/lib/session/inputs";

/** A message that has left the composer and is not in the session's log yet. */
export interface PendingMessage extends MessageInput {
  sessionId: string;
  at: number;
  /** Present while the session has still to be made. */
  config?: SessionConfig;
  replaces?: { turnId: string; force?: string[] };
  /** `accepted` is stored on the server. `refused` came back with no composer waiting for it, and keeps the text. */
  status: "sending" | "unsent" | "accepted" | "refused";
  refusal?: string;
}

/** A connection can die without closing, so silence counts as not sent. */
const UNSENT_AFTER_MS = 2000;
const RESEND_DELAY_MS = 500;
/** A repeated message makes no event, so an accepted one waits only this long to be seen in the log. */
const ACCEPTED_GRACE_MS = 5000;

export const useOutbox = create<{ messages: PendingMessage[] }>(() => ({ messages: [] }));

const senders = new Map<string, { resolve(): void; reject(error: unknown): void }>();
const delivering = new Set<string>();

/** Resolves once the server has the message, however many reconnects that takes. Rejects if it is refused. */
export function post(message: PendingMessage): Promise<void> {
  return new Promise((resolve, reject) => {
    senders.set(message.id, { resolve, reject });
    useOutbox.setState(({ messages }) => ({ messages: [...messages, message] }));
    save(message);
    setTimeout(() => {
      if (find(message.id)?.status === "sending") update(message.id, { status: "unsent" });
    }, UNSENT_AFTER_MS);
    void deliver(message.sessionId);
  });
}

/** Takes up what an earlier page left unacknowledged. The ids are the same, so nothing runs twice. */
export function restoreOutbox(): void {
  const restored = load().map(
    (message): PendingMessage => (message.status === "refused" ? message : { ...message, status: "unsent" }),
  );
  useOutbox.setState({ messages: restored });
  for (const { sessionId } of restored) void deliver(sessionId);
}

/** Forgets messages, because the log now shows them or the person gave them up. */
export function dropPending(ids: string[]): void {
  const dropped = ids.filter(find);
  if (dropped.length === 0) return;
  for (const id of dropped) acknowledge(id);
  useOutbox.setState(({ messages }) => ({ messages: messages.filter(({ id }) => !dropped.includes(id)) }));
}

export function isUndelivered({ status }: PendingMessage): boolean {
  return status === "sending" || status === "unsent";
}

/** One at a time for each session, which keeps the order across reconnects. */
async function deliver(sessionId: string): Promise<void> {
  if (delivering.has(sessionId)) return;
  delivering.add(sessionId);
  const next = () => useOutbox.getState().messages.find((m) => m.sessionId === sessionId && isUndelivered(m));
  for (let message = next(); message; message = next()) await attempt(message);
  delivering.delete(sessionId);
}

async function attempt({ id, text, attachments, visibility, sessionId, config, replaces }: PendingMessage) {
  try {
    const message = { id, text, attachments, visibility };
    await api.sessions.send.mutate({ workspaceId, sessionId, config, replaces, message });
    acknowledge(id);
    update(id, { status: "accepted" });
    setTimeout(() => dropPending([id]), ACCEPTED_GRACE_MS);
  } catch (error) {
    if (wasRefused(error)) return refuse(id, error);
    update(id, { status: "unsent" });
    await new Promise((resolve) => setTimeout(resolve, RESEND_DELAY_MS));
  }
}

function acknowledge(id: string): void {
  senders.get(id)?.resolve();
  senders.delete(id);
  withStorage((storage) => storage.removeItem(storageKey(id)));
}

function refuse(id: string, error: unknown): void {
  const sender = senders.get(id);
  if (sender) {
    sender.reject(error);
    dropPending([id]);
    return;
  }
  update(id, { status: "refused", refusal: messageOf(error) });
  const refused = find(id);
  if (!refused) return;
  save(refused);
  toast.error(t("A message was not sent"), {
    description: refused.refusal,
    action: { label: t("Open"), onClick: () => openSession(refused.sessionId) },
  });
}

function find(id: string): PendingMessage | undefined {
  return useOutbox.getState().messages.find((message) => message.id === id);
}

function update(id: string, patch: Partial<PendingMessage>): void {
  useOutbox.setState(({ messages }) => ({ messages: messages.map((m) => (m.id === id ? { ...m, ...patch } : m)) }));
}

/** A key for each message, so that two tabs never overwrite each other. */
function storageKey(id: string): string {
  return `wheelhouse.outbox.${storageScope}.${id}`;
}

function save(message: PendingMessage): void {
  withStorage((storage) => storage.setItem(storageKey(message.id), JSON.stringify(message)));
}

function load(): PendingMessage[] {
  const keys = withStorage(Object.keys) ?? [];
  return keys
    .filter((key) => key.startsWith(storageKey("")))
    .flatMap((key) => withStorage((storage): PendingMessage => JSON.parse(storage.getItem(key) ?? "")) ?? [])
    .sort((a, b) => a.at - b.at);
}

/** Storage can be full or switched off. The message is then still sent, but would not outlive the page. */
function withStorage<T>(action: (storage: Storage) => T): T | undefined {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}
