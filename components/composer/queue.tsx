import { ArrowUp, CirclePause, ListEnd, Pencil, Play, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { boot } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { currentAuthor } from "@/components/api/identity";
import { t } from "@/components/i18n";
import { currentSession, usePendingQueue, useSession } from "@/components/session/store";
import { Button, IconButton } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { isComposing, isSubmitKey } from "@/components/ui/keys";
import { Badge, Spinner } from "@/components/ui/states";
import { reportError, toast } from "@/components/ui/toast";
import { attachmentKey } from "@/lib/attachments";
import type { MessageInput } from "@/lib/session/inputs";
import type { UserMessage } from "@/lib/session/types";
import { AttachmentChip } from "./attachment-chip";
import { draftKey, focusComposer, joinContent, updateDraft } from "./draft";

const ROW = "flex items-start gap-0.5 border-t py-1 pr-1.5 pl-3";
/** More than the two lines shown, and little enough to lay out at once. */
const PREVIEW_CHARS = 400;

/** The messages that wait for the running turn to end. */
export function Queue(): ReactNode {
  const sessionId = useSession((session) => session?.head.id);
  const stored = useSession((session) => session?.head.queue);
  const paused = useSession((session) => session?.head.queuePaused ?? false);
  const queued = stored?.filter(({ visibility }) => visibility === "visible") ?? [];
  const pending = usePendingQueue().filter(({ id }) => !queued.some((message) => message.id === id));
  const count = queued.length + pending.length;
  if (count === 0 && !paused) return null;

  const Icon = paused ? CirclePause : ListEnd;
  return (
    <section aria-label={t("Queue")} className="overflow-hidden rounded-xl border bg-panel">
      <div className="flex min-h-8.5 items-center gap-1.5 py-1 pr-1.5 pl-3 text-xs">
        <Icon className={`size-3.5 shrink-0 ${paused ? "text-warning" : "text-muted"}`} aria-hidden />
        <p role="status" className="min-w-0 flex-1 truncate text-muted">
          <span className="mr-1.5 font-medium text-fg">
            {paused ? t("Queue paused") : t("{count} queued", { count })}
          </span>{" "}
          {!paused && t("Sent when this turn ends")}
        </p>
        {sessionId && paused && (
          <Button
            size="sm"
            variant="primary"
            icon={Play}
            onClick={() => act(api.sessions.queue.resume.mutate({ sessionId }))}
          >
            {t("Resume")}
          </Button>
        )}
        {sessionId && queued.length > 0 && (
          <Button
            size="sm"
            variant="ghost"
            onClick={() => act(api.sessions.queue.remove.mutate({ sessionId, ids: queued.map(({ id }) => id) }))}
          >
            {t("Clear all")}
          </Button>
        )}
      </div>
      <ol className="max-h-[min(13rem,25dvh)] overflow-y-auto">
        {sessionId &&
          queued.map((message) => <QueuedMessage key={message.id} sessionId={sessionId} message={message} />)}
        {pending.map((message) => (
          <li key={message.id} className={`${ROW} text-muted`}>
            <Preview message={message} />
            <span className="flex h-6 items-center px-1">
              {message.status === "unsent" ? <Badge tone="warning">{t("Not sent yet")}</Badge> : <Spinner />}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}

/** The button that was pressed is about to go, so the focus returns to the composer. */
function act(call: Promise<unknown>): void {
  call.catch(reportError);
  focusComposer();
}

function QueuedMessage({ sessionId, message }: { sessionId: string; message: UserMessage }): ReactNode {
  const [editing, setEditing] = useState(false);
  const { id, author } = message;
  const isOwn = author.id === currentAuthor().id;
  const { queue } = api.sessions;
  if (editing) return <QueuedEditor sessionId={sessionId} message={message} onClose={() => setEditing(false)} />;
  return (
    <li className={ROW}>
      <Preview message={message} from={isOwn ? undefined : author.name} />
      {(isOwn || !boot.team) && (
        <IconButton size="sm" icon={Pencil} label={t("Edit")} onClick={() => setEditing(true)} />
      )}
      <IconButton
        size="sm"
        icon={ArrowUp}
        label={t("Send now")}
        onClick={() => act(queue.sendNow.mutate({ sessionId, id }))}
      />
      <IconButton
        size="sm"
        icon={X}
        label={t("Remove")}
        onClick={() => act(queue.remove.mutate({ sessionId, ids: [id] }))}
      />
    </li>
  );
}

function Preview({ message: { text, attachments }, from }: { message: MessageInput; from?: string }): ReactNode {
  return (
    <div className="mr-1 grid min-w-0 flex-1 grid-cols-1 gap-1 py-0.5">
      {(text || from) && (
        <p className="wrap-anywhere line-clamp-2 whitespace-pre-wrap">
          {from && <span className="font-medium text-muted">{from}: </span>}
          {text.slice(0, PREVIEW_CHARS)}
        </p>
      )}
      {attachments.length > 0 && (
        <div className="flex flex-wrap gap-1">
          {attachments.map((attachment) => (
            <AttachmentChip key={attachmentKey(attachment)} attachment={attachment} />
          ))}
        </div>
      )}
    </div>
  );
}

function QueuedEditor({
  sessionId,
  message,
  onClose,
}: {
  sessionId: string;
  message: UserMessage;
  onClose(): void;
}): ReactNode {
  const [text, setText] = useState(message.text);
  const blank = !text.trim() && message.attachments.length === 0;
  const unsavedEdit = useRef<string | null>(null);

  // The turn can end, and take the message with it, in the middle of an edit.
  useEffect(
    () => () => {
      const edit = unsavedEdit.current;
      const head = currentSession()?.head;
      if (!edit || head?.id !== sessionId || head.queue.some(({ id }) => id === message.id)) return;
      updateDraft(draftKey(sessionId), (draft) => joinContent(draft, { text: edit, attachments: [] }));
      toast(t("That message left the queue. Your edit is in the composer."));
      focusComposer();
    },
    [sessionId, message.id],
  );

  function close(): void {
    unsavedEdit.current = null;
    onClose();
    focusComposer();
  }

  function save(): void {
    if (!blank) api.sessions.queue.edit.mutate({ sessionId, id: message.id, text }).then(close, reportError);
  }

  return (
    <li className="grid gap-1.5 border-t p-2">
      <Textarea
        autoFocus
        rows={2}
        aria-label={t("Edit queued text")}
        value={text}
        className="field-sizing-content max-h-32 min-h-12 resize-none"
        onFocus={({ currentTarget }) => currentTarget.setSelectionRange(text.length, text.length)}
        onChange={({ currentTarget: { value } }) => {
          setText(value);
          unsavedEdit.current = value;
        }}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          if (event.key === "Escape") close();
          if (!isSubmitKey(event)) return;
          event.preventDefault();
          save();
        }}
      />
      <div className="flex justify-end gap-1.5">
        <Button size="sm" variant="ghost" onClick={close}>
          {t("Cancel")}
        </Button>
        <Button size="sm" variant="primary" disabled={blank} onClick={save}>
          {t("Save")}
        </Button>
      </div>
    </li>
  );
}
