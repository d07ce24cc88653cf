import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Square } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, useEffect, useState } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { noteTyping } from "@/components/presence/store";
import { isRunning, openSessionId, useSession } from "@/components/session/store";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import { reportError } from "@/components/ui/toast";

/** Text only: mentions, attachments and the choice of agent belong to the workspace's members. */
export function GuestComposer(): ReactNode {
  const sessionId = openSessionId() ?? "";
  // The id stays with the text, so that sending it again after a lost answer is harmless.
  const [draft, setDraft] = useState({ id: nanoid(), text: "" });
  useEffect(() => noteTyping(draft.text), [draft.text]);
  const head = useSession((session) => session?.head);
  const running = useSession(isRunning);
  const say = useMutation(
    trpc.shares.say.mutationOptions({ onSuccess: () => setDraft({ id: nanoid(), text: "" }), onError: reportError }),
  );
  const send = (): void => void (draft.text.trim() && !say.isPending && say.mutate({ sessionId, ...draft }));
  return (
    <>
      {head && head.queue.length > 0 && (
        <p role="status" className="flex items-center justify-between gap-2 px-1 text-muted text-xs">
          {t("Messages in the queue: {count}", { count: head.queue.length })}
          {head.queuePaused && (
            <Button size="sm" onClick={() => api.sessions.queue.resume.mutate({ sessionId }).catch(reportError)}>
              {t("Continue")}
            </Button>
          )}
        </p>
      )}
      <div className="flex items-end gap-2">
        <Textarea
          aria-label={t("Message")}
          placeholder={t("Write to the agent")}
          rows={2}
          value={draft.text}
          readOnly={say.isPending}
          className="field-sizing-content max-h-48 min-h-14 resize-none rounded-xl"
          onChange={(event) => setDraft({ id: nanoid(), text: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
            event.preventDefault();
            send();
          }}
        />
        {running && (
          <Button icon={Square} onClick={() => api.sessions.stop.mutate({ sessionId }).catch(reportError)}>
            {t("Stop")}
          </Button>
        )}
        <Button variant="primary" icon={ArrowUp} busy={say.isPending} disabled={!draft.text.trim()} onClick={send}>
          {t("Send")}
        </Button>
      </div>
    </>
  );
}
