import { useSubscription } from "@trpc/tanstack-react-query";
import { CalendarClock, Ellipsis, Pencil, Play, Plus, Trash2, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { formatMoment } from "@/components/ui/format";
import { Menu } from "@/components/ui/menu";
import { ViewHeader } from "@/components/ui/sections";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { Automation, RunSummary } from "@/lib/automation/types";
import { edit, newWorkflow, remove, runNow, showRuns } from "./actions";
import { editSchedule } from "./schedule-dialog";
import { StatusBadge } from "./status";

const NEW = [
  { label: t("New workflow"), icon: Workflow, run: () => newWorkflow().catch(reportError) },
  { label: t("New schedule"), icon: CalendarClock, run: () => editSchedule() },
];

export function AutomationView(): ReactNode {
  const { data: automations, error } = useSubscription(trpc.automations.list.subscriptionOptions({ workspaceId }));
  return (
    <>
      <ViewHeader title={t("Automation")}>
        {can("run") && (
          <Menu items={NEW} align="end">
            <IconButton icon={Plus} size="sm" label={t("Add")} />
          </Menu>
        )}
      </ViewHeader>
      {error ? (
        <Callout tone="danger">{error.message}</Callout>
      ) : !automations ? (
        <Loading />
      ) : automations.length === 0 ? (
        <EmptyState
          icon={Workflow}
          title={t("Nothing is automated yet")}
          description={t("Run agents on a timetable, or chain them with approvals and scripts.")}
        >
          {can("run") &&
            NEW.map(({ label, icon, run }) => (
              <Button key={label} size="sm" icon={icon} onClick={run}>
                {label}
              </Button>
            ))}
        </EmptyState>
      ) : (
        <ul aria-label={t("Automation")} className="min-h-0 overflow-y-auto px-1.5">
          {automations.map((automation) => (
            <Row key={automation.id} automation={automation} lastRun={automation.lastRun} />
          ))}
        </ul>
      )}
    </>
  );
}

function Row({ automation, lastRun }: { automation: Automation; lastRun: RunSummary | null }): ReactNode {
  const { plan, nextRunAt } = automation;
  const Icon = plan.kind === "schedule" ? CalendarClock : Workflow;
  const act = (action: (target: Automation) => Promise<void>) => () => action(automation).catch(reportError);
  return (
    <li className="flex items-start rounded-md hover:bg-hover">
      <button type="button" onClick={act(showRuns)} className="flex min-w-0 flex-1 gap-2 p-1.5 text-left">
        <Icon className="mt-0.5 size-3.5 shrink-0 text-muted" aria-hidden />
        <span className="grid min-w-0 justify-items-start gap-1">
          <span className="max-w-full truncate font-medium">{plan.name}</span>
          {plan.kind === "schedule" && (
            <span className="text-muted text-xs">
              {nextRunAt ? t("Next: {moment}", { moment: formatMoment(nextRunAt) }) : t("Off")}
            </span>
          )}
          {lastRun && <StatusBadge status={lastRun.waiting ? "waiting" : lastRun.status} />}
        </span>
      </button>
      {can("run") && (
        <div className="flex p-1">
          <IconButton icon={Play} size="sm" label={t("Run {name} now", { name: plan.name })} onClick={act(runNow)} />
          <Menu
            align="end"
            items={[
              { label: t("Edit"), icon: Pencil, run: act(edit) },
              { label: t("Delete"), icon: Trash2, danger: true, run: act(remove) },
            ]}
          >
            <IconButton icon={Ellipsis} size="sm" label={t("More for {name}", { name: plan.name })} />
          </Menu>
        </div>
      )}
    </li>
  );
}
