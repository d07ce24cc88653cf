import { LogIn, type LucideIcon, Settings2, Share2, ShieldCheck, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { language, t } from "@/components/i18n";
import { sessionUrl } from "@/components/shell/route";
import { Badge } from "@/components/ui/states";
import type { AuditEntry, AuditKind, AuditOutcome } from "@/lib/audit";
import { sliceWhole } from "@/lib/text/clip";

const SHORT_CHARS = 240;
const TIME = new Intl.DateTimeFormat(language(), { dateStyle: "medium", timeStyle: "medium" });

export const KINDS: Record<AuditKind, { title: string; icon: LucideIcon }> = {
  sign_in: { title: t("Sign-ins"), icon: LogIn },
  share: { title: t("Shares"), icon: Share2 },
  approval: { title: t("Approvals"), icon: ShieldCheck },
  command: { title: t("Commands"), icon: SquareTerminal },
  config: { title: t("Configuration"), icon: Settings2 },
};

const OUTCOMES: Record<AuditOutcome, ReactNode> = {
  ok: null,
  failed: <Badge tone="danger">{t("Failed")}</Badge>,
  refused: <Badge tone="warning">{t("Refused")}</Badge>,
  started: <Badge>{t("Started")}</Badge>,
  stopped: <Badge>{t("Stopped")}</Badge>,
};

export function AuditRow({ entry, workspace }: { entry: AuditEntry; workspace: string | undefined }): ReactNode {
  const { at, kind, action, outcome, actor, target, detail, address, sessionId } = entry;
  const [whole, setWhole] = useState(false);
  const Icon = KINDS[kind].icon;
  const cut = !whole && target.length > SHORT_CHARS;
  const notes = [detail, address, workspace].filter(Boolean).join(" · ");
  return (
    <li className="flex gap-2.5 px-3 py-2">
      <Icon className="mt-0.5 size-3.5 shrink-0 text-muted" aria-hidden />
      <div className="wrap-anywhere grid min-w-0 flex-1 gap-0.5">
        <div className="flex flex-wrap items-baseline gap-x-2">
          <span className="font-medium">{actor?.name ?? t("Not signed in")}</span>
          <span className="text-muted text-xs">{action}</span>
          {OUTCOMES[outcome]}
          <time dateTime={new Date(at).toISOString()} className="ml-auto text-muted text-xs tabular-nums">
            {TIME.format(at)}
          </time>
        </div>
        {target && (
          <p className="whitespace-pre-wrap font-mono text-xs">
            {cut ? `${sliceWhole(target, 0, SHORT_CHARS)}… ` : target}
            {cut && (
              <button type="button" className="font-sans text-accent underline" onClick={() => setWhole(true)}>
                {t("Show all")}
              </button>
            )}
          </p>
        )}
        {(notes || sessionId) && (
          <p className="text-muted text-xs">
            {notes}
            {notes && sessionId && " · "}
            {sessionId && (
              <a href={sessionUrl(sessionId)} className="text-accent underline">
                {t("Open session")}
              </a>
            )}
          </p>
        )}
      </div>
    </li>
  );
}
