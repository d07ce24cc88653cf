import clsx from "clsx";
import { ArrowUp, Paperclip, RotateCcw, Square, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useBackend } from "@/components/chat/use-backend";
import { t } from "@/components/i18n";
import { useBusy, useSession } from "@/components/session/store";
import { useSessionId } from "@/components/shell/route";
import { IconButton } from "@/components/ui/button";
import { isTouchScreen } from "@/components/ui/keys";
import { Spinner } from "@/components/ui/states";
import { useDraftConfig } from "./config";
import { cancelRetry, draftKey, focusComposer, useDraft, useFocusWanted } from "./draft";
import { DraftChips } from "./draft-chips";
import { useFileDrop } from "./file-drop";
import { MessageBox } from "./message-box";
import { Meter } from "./meter";
import { AgentPickers, ModePicker } from "./pickers";
import { Queue } from "./queue";
import { sendDraft, stopTurn, useWaitingDraft } from "./send";
import { uploadFiles } from "./uploads";

const ROUND = "grid size-7.5 pointer-coarse:size-9 shrink-0 place-items-center rounded-full";

export function Composer(): ReactNode {
  const sessionId = useSessionId();
  const key = draftKey(sessionId);
  const busy = useBusy();
  const { steers } = useBackend(useDraftConfig().backend);
  const whileBusy = steers ? t("Queue a message, or /btw to tell the agent now") : t("Queue a message");
  const frame = useRef<HTMLDivElement>(null);
  const dropping = useFileDrop(frame, key);

  useEffect(() => {
    // On a touch screen the keyboard would cover the conversation that was just opened.
    const idle = document.activeElement === document.body && !isTouchScreen();
    if (sessionId === null || idle) useFocusWanted.setState(true, true);
  }, [sessionId]);

  return (
    <div className="grid grid-cols-1 gap-2">
      <Queue />
      <div
        ref={frame}
        className="relative rounded-xl border border-line-strong bg-raised shadow-xs transition-colors has-[textarea:focus]:border-accent"
      >
        <RetryBanner draftKey={key} />
        <DraftChips draftKey={key} />
        <MessageBox draftKey={key} placeholder={busy ? whileBusy : t("Ask the agent. @ for files, / for commands")} />
        <div className="flex items-center gap-0.5 px-1.5 pb-1.5">
          <AttachButton draftKey={key} />
          <AgentPickers />
          {busy && <StopButton />}
          <SendButton draftKey={key} busy={busy} />
        </div>
        {dropping && (
          <div className="-inset-px pointer-events-none absolute flex items-center justify-center gap-2 rounded-xl border-2 border-accent border-dashed bg-accent-soft font-medium text-accent">
            <Paperclip className="size-4" aria-hidden />
            {t("Drop files to attach them")}
          </div>
        )}
      </div>
      <div className="-mt-1.5 -mb-2 flex items-center justify-between px-1.5">
        <ModePicker />
        <Meter />
      </div>
    </div>
  );
}

function RetryBanner({ draftKey }: { draftKey: string }): ReactNode {
  if (!useDraft(draftKey, (draft) => draft.retry !== null)) return null;
  return (
    <div role="status" className="flex items-center gap-2 rounded-t-[11px] bg-accent-soft py-1 pr-1.5 pl-3 text-xs">
      <RotateCcw className="size-3.5 shrink-0 text-accent" aria-hidden />
      <span className="flex-1">{t("Sending replaces the last message and its reply.")}</span>
      <IconButton
        icon={X}
        size="sm"
        label={t("Cancel retry")}
        keys="Escape"
        onClick={() => {
          cancelRetry(draftKey);
          focusComposer();
        }}
      />
    </div>
  );
}

function AttachButton({ draftKey }: { draftKey: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label={t("Attach files")} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          uploadFiles(draftKey, [...(currentTarget.files ?? [])]);
          currentTarget.value = "";
          focusComposer();
        }}
      />
    </>
  );
}

function StopButton(): ReactNode {
  const phase = useSession((session) => session?.head.phase ?? "idle");
  return (
    <button
      type="button"
      aria-label={t("Stop")}
      title={t("Stop")}
      disabled={phase === "idle" || phase === "undoing"}
      onClick={() => {
        stopTurn();
        focusComposer();
      }}
      className={clsx(ROUND, "ml-0.5 bg-fg text-canvas hover:opacity-85 disabled:opacity-45")}
    >
      {phase === "stopping" ? <Spinner /> : <Square className="size-2.5 fill-current" aria-hidden />}
    </button>
  );
}

function SendButton({ draftKey, busy }: { draftKey: string; busy: boolean }): ReactNode {
  const filled = useDraft(draftKey, ({ text, attachments }) => /\S/.test(text) || attachments.length > 0);
  const waiting = useWaitingDraft() === draftKey;
  if (busy && !filled) return null;
  return (
    <button
      type="button"
      aria-label={t("Send")}
      title={t("Send")}
      onClick={() => {
        void sendDraft();
        focusComposer();
      }}
      className={clsx(
        ROUND,
        "ml-0.5",
        filled ? "bg-accent text-on-accent hover:brightness-110" : "bg-hover text-faint",
      )}
    >
      {waiting ? <Spinner /> : <ArrowUp className="size-4" strokeWidth={2.25} aria-hidden />}
    </button>
  );
}
