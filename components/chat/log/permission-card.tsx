import { Ban, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { can } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";
import { Button } from "@/components/ui/button";
import { formatKeys } from "@/components/ui/keys";
import type { PermissionPart, Resolution } from "@/lib/session/types";
import { ALLOW_KEYS, answerRequest, firstOpenRequest, REJECT_KEYS } from "../turn-actions";
import { DiffList } from "./diff-view";
import { Disclosure } from "./disclosure";
import { useExpanded } from "./expanded";
import { otherName } from "./message";

const DIFF_PREVIEW_LINES = 24;

interface PermissionCardProps {
  rowKey: string;
  request: PermissionPart;
}

export function PermissionCard({ rowKey, request }: PermissionCardProps): ReactNode {
  const { resolution } = request;
  if (resolution) return <Settled rowKey={rowKey} request={request} resolution={resolution} />;
  return <Open rowKey={rowKey} request={request} />;
}

function Open({ rowKey, request }: PermissionCardProps): ReactNode {
  const [sending, setSending] = useState(false);
  const hasKeys = useSession((session) => firstOpenRequest(session)?.id === request.id);
  const answer = (kind: "allow" | "allow_always" | "reject") => async (event: MouseEvent) => {
    // The second half of a double click would answer the request that has just taken this one's place.
    if (event.detail > 1) return;
    setSending(true);
    await answerRequest(request.id, { kind });
    setSending(false);
  };
  return (
    <div className="py-1.5">
      <section
        aria-label={t("Permission request")}
        className="grid grid-cols-1 gap-2.5 rounded-xl border border-warning/50 bg-raised p-3"
      >
        <div role="alert" className="flex gap-2">
          <ShieldQuestion className="mt-px size-4 shrink-0 text-warning" aria-hidden />
          <div className="wrap-anywhere min-w-0">
            <p className="line-clamp-2 font-medium">{request.title}</p>
            {request.reason && <p className="mt-0.5 text-muted text-xs">{request.reason}</p>}
          </div>
        </div>
        <Subject rowKey={rowKey} request={request} />
        <div className="flex flex-wrap gap-1.5">
          <Button needs="talk" variant="primary" disabled={sending} onClick={answer("allow")}>
            {t("Allow")}
          </Button>
          {request.always && (
            <Button needs="run" disabled={sending} onClick={answer("allow_always")}>
              {t("Always allow")}
            </Button>
          )}
          <Button needs="talk" disabled={sending} onClick={answer("reject")}>
            {t("Reject")}
          </Button>
        </div>
        <div className="wrap-anywhere grid gap-0.5 text-faint text-xs">
          {request.always && <p>{t("Always allow remembers: {rule}", { rule: request.always })}</p>}
          {hasKeys && can("run") && (
            <p className="pointer-coarse:hidden">
              {t("{allow} allows, {reject} rejects", {
                allow: formatKeys(ALLOW_KEYS),
                reject: formatKeys(REJECT_KEYS),
              })}
            </p>
          )}
        </div>
      </section>
    </div>
  );
}

function Settled({ rowKey, request, resolution }: PermissionCardProps & { resolution: Resolution }): ReactNode {
  const [expanded, toggle] = useExpanded(rowKey);
  const { icon, text } = describe(resolution);
  return (
    <div>
      <Disclosure icon={icon} expanded={expanded} onToggle={toggle}>
        <span className="max-w-[70%] shrink-0 truncate">{text}</span>
        <span className="truncate text-faint">{request.title}</span>
      </Disclosure>
      {expanded && (
        <div className="grid grid-cols-1 gap-1.5 pb-2">
          <Subject rowKey={rowKey} request={request} />
        </div>
      )}
    </div>
  );
}

function describe(resolution: Resolution): { icon: ReactNode; text: string } {
  if (resolution === "cancelled") return { icon: <Ban aria-hidden />, text: t("Request cancelled") };
  const name = otherName(resolution.by) ?? t("you");
  if (resolution.answer.kind === "reject") {
    return { icon: <ShieldX className="text-danger" aria-hidden />, text: t("Rejected by {name}", { name }) };
  }
  const always = resolution.answer.kind === "allow_always";
  return {
    icon: <ShieldCheck className="text-success" aria-hidden />,
    text: always ? t("Always allowed by {name}", { name }) : t("Allowed by {name}", { name }),
  };
}

/** What is being approved, in full. */
function Subject({ rowKey, request: { detail, diffs } }: PermissionCardProps): ReactNode {
  const saidByDiffs = detail.split("\n").every((line) => diffs.some(({ path }) => path === line));
  return (
    <>
      {detail && !saidByDiffs && (
        <pre
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
          tabIndex={0}
          className="wrap-anywhere max-h-60 overflow-y-auto whitespace-pre-wrap rounded-lg border bg-panel px-3 py-2 font-mono text-xs leading-5"
        >
          {detail}
        </pre>
      )}
      <DiffList rowKey={rowKey} diffs={diffs} previewLines={DIFF_PREVIEW_LINES} />
    </>
  );
}
