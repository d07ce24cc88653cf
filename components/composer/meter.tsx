import clsx from "clsx";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";
import { formatCost, formatCount } from "@/components/ui/format";
import { POPUP } from "@/components/ui/menu";
import { ProgressBar } from "@/components/ui/states";

const NEARLY_FULL = 0.8;

/** How full the agent's context is, and what the session has cost. It shows what the agent reports, if anything. */
export function Meter(): ReactNode {
  const context = useSession((session) => session?.head.contextWindow ?? null);
  const ownCostUsd = useSession((session) => session?.head.costUsd ?? null);
  const subCostUsd = useSession((session) => session?.head.subCostUsd);
  const costUsd = subCostUsd === undefined ? ownCostUsd : (ownCostUsd ?? 0) + subCostUsd;
  const share = context?.size ? Math.min(1, context.used / context.size) : null;
  if (share === null && costUsd === null) return null;

  const percent = share === null ? null : t("Context {percent}% full", { percent: Math.round(share * 100) });
  const cost = costUsd === null ? null : formatCost(costUsd);
  const label = [percent, cost].filter(Boolean).join(", ");
  return (
    <Popover.Root>
      <Popover.Trigger
        aria-label={label}
        title={label}
        className="flex h-7 pointer-coarse:h-9 shrink-0 items-center gap-1.5 rounded-md px-1.5 text-muted text-xs tabular-nums hover:bg-hover"
      >
        {cost && <span className="mr-1">{cost}</span>}
        {share !== null && (
          <svg viewBox="0 0 16 16" fill="none" strokeWidth="2.5" className="-rotate-90 size-4" aria-hidden="true">
            <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
            <circle
              cx="8"
              cy="8"
              r="6"
              pathLength="1"
              strokeDasharray={`${share} 1`}
              className={share < NEARLY_FULL ? "stroke-accent" : "stroke-warning"}
            />
          </svg>
        )}
        {share !== null && <span className="-ml-0.5">{Math.round(share * 100)}%</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          side="top"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          aria-label={t("Usage")}
          className={clsx(POPUP, "grid w-64 gap-2 p-3 text-xs outline-none")}
        >
          {context && percent && (
            <>
              <Row
                name={t("Context")}
                value={t("{used} of {size} tokens", {
                  used: formatCount(context.used),
                  size: formatCount(context.size),
                })}
              />
              <ProgressBar value={share} label={percent} />
            </>
          )}
          {cost && <Row name={t("Estimated cost of this session")} value={cost} />}
          {subCostUsd !== undefined && <Row name={t("Of that, sub-agents")} value={formatCost(subCostUsd)} />}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Row({ name, value }: { name: string; value: string }): ReactNode {
  return (
    <p className="flex justify-between gap-3">
      <span className="text-muted">{name}</span>
      <span className="font-medium tabular-nums">{value}</span>
    </p>
  );
}
