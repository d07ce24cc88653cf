import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { useOnline } from "@/components/api/client";
import { t } from "@/components/i18n";
import { dropPending } from "@/components/session/outbox";
import {
  type PendingMessage,
  useBusy,
  usePendingMessages,
  usePendingQueue,
  useSession,
} from "@/components/session/store";
import { Button } from "@/components/ui/button";
import { formatDuration } from "@/components/ui/format";
import { Callout } from "@/components/ui/states";
import { useNow } from "@/components/ui/use-now";
import { firstOpenRequest } from "../turn-actions";
import { UserBubble } from "./message";

/** Below this, a running clock would only draw the eye. */
const SHOW_ELAPSED_AFTER_MS = 3000;

/** What follows the log: messages that are not in it yet, and what the agent is doing. */
export function Tail(): ReactNode {
  const queued = usePendingQueue();
  const pending = usePendingMessages().filter((message) => !queued.includes(message));
  const online = useOnline();
  const busy = useBusy();
  const waiting = useSession((session) => firstOpenRequest(session) !== undefined);
  const unsent = ({ status }: PendingMessage): boolean => status === "unsent" || (status === "sending" && !online);
  return (
    <div className="px-4 pb-3">
      {pending.map((message) => (
        <UserBubble key={message.id} message={message}>
          {message.status === "refused" && <Refusal message={message} />}
          {unsent(message) && (
            <p className="flex items-center gap-1.5 text-warning text-xs">
              <CloudOff className="size-3.5" aria-hidden />
              {t("Not sent yet. It goes out when the server answers.")}
            </p>
          )}
        </UserBubble>
      ))}
      {busy && !waiting && !pending.some(unsent) && <Activity />}
    </div>
  );
}

function Refusal({ message }: { message: PendingMessage }): ReactNode {
  return (
    <Callout tone="danger">
      <p>{t("Not sent: {reason}", { reason: message.refusal ?? "" })}</p>
      <Button size="sm" className="mt-2" onClick={() => dropPending([message.id])}>
        {t("Discard")}
      </Button>
    </Callout>
  );
}

function Activity(): ReactNode {
  const phase = useSession((session) => session?.head.phase);
  const progress = useSession((session) => session?.head.progress);
  const startedAt = useSession((session) => {
    const turn = session?.turns.at(-1);
    return turn && !turn.outcome ? turn.startedAt : null;
  });
  const now = useNow(1000);
  const elapsed = now - (startedAt ?? now);
  const working = progress ?? t("Working…");
  return (
    <p className="flex min-h-8 items-center gap-2 text-muted">
      <span className="grid size-3.5 shrink-0 place-items-center" aria-hidden>
        <span className="size-2 rounded-full bg-accent motion-safe:animate-pulse" />
      </span>
      <span className="wrap-anywhere">
        {phase === "stopping" ? t("Stopping…") : phase === "undoing" ? t("Restoring…") : working}
      </span>
      {elapsed >= SHOW_ELAPSED_AFTER_MS && (
        <span className="shrink-0 text-faint text-xs tabular-nums" aria-hidden>
          {formatDuration(elapsed)}
        </span>
      )}
    </p>
  );
}
