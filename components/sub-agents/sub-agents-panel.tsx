import clsx from "clsx";
import { ChevronDown, FileDiff, Network, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { showCopy } from "@/components/compare/actions";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";
import { showSession, stopSession } from "@/components/sessions/actions";
import { titleOf, useSessionList } from "@/components/sessions/list";
import { Status } from "@/components/sessions/status";
import { oldestFirst } from "@/components/sessions/tree";
import { Button, IconButton } from "@/components/ui/button";
import { formatCost } from "@/components/ui/format";
import { Badge } from "@/components/ui/states";
import { isActive } from "@/lib/session/sub-agents";
import type { SessionSummary } from "@/lib/session/types";

/** The sub-agents of the open session, above the composer. */
export function SubAgentsPanel(): ReactNode {
  const id = useSession((session) => session?.head.id);
  const costUsd = useSession((session) => session?.head.subCostUsd);
  const children = useSessionList(
    useShallow(({ sessions }) => oldestFirst(sessions?.filter(({ parentId }) => id && parentId === id) ?? [])),
  );
  const [open, setOpen] = useState(true);
  if (children.length === 0) return null;
  const active = children.filter(isActive);
  return (
    <section aria-label={t("Sub-agents")} className="rounded-lg border bg-panel">
      <div className="flex items-center pr-1">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-lg pr-2 pl-3 text-left"
        >
          <Network className="size-3.5 shrink-0 text-muted" aria-hidden />
          <span className="shrink-0 font-medium">{t("Sub-agents")}</span>
          {!open && children.some(({ status }) => status === "waiting") ? (
            <Badge tone="warning">{t("Needs your answer")}</Badge>
          ) : (
            <span className="truncate text-muted text-xs">
              {t("{done} of {total} ended", { done: children.length - active.length, total: children.length })}
            </span>
          )}
          <span className="ml-auto text-muted text-xs tabular-nums">
            {costUsd !== undefined && formatCost(costUsd)}
          </span>
          <ChevronDown className={clsx("size-3.5 shrink-0 text-faint", !open && "rotate-180")} aria-hidden />
        </button>
        {active.length > 1 && (
          <Button needs="run" size="sm" variant="ghost" onClick={() => active.forEach(stopSession)}>
            {t("Stop all")}
          </Button>
        )}
      </div>
      {open && (
        <ul className="max-h-[28dvh] overflow-y-auto border-t p-1">
          {children.map((child) => (
            <SubAgent key={child.id} session={child} />
          ))}
        </ul>
      )}
    </section>
  );
}

function SubAgent({ session }: { session: SessionSummary }): ReactNode {
  const title = titleOf(session);
  const costUsd = session.task?.costUsd ?? null;
  return (
    <li className="flex items-center gap-0.5 rounded-md pr-1 hover:bg-hover">
      <button
        type="button"
        onClick={() => showSession(session)}
        className="min-w-0 flex-1 rounded-md px-2 py-1 text-left"
      >
        <span className="block truncate">{title}</span>
        <span className="flex items-center gap-2 text-muted text-xs">
          <Status session={session} />
          <span className="truncate">{session.config.agentType}</span>
          {costUsd !== null && <span className="tabular-nums">{formatCost(costUsd)}</span>}
        </span>
      </button>
      {session.ownFolder === "copy" && (
        <IconButton
          icon={FileDiff}
          label={t("Review the changes of {title}", { title })}
          onClick={() => showCopy(session.id)}
        />
      )}
      {isActive(session) && (
        <IconButton
          needs="run"
          icon={Square}
          label={t("Stop {title}", { title })}
          onClick={() => stopSession(session)}
        />
      )}
    </li>
  );
}
