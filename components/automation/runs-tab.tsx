import { useSubscription } from "@trpc/tanstack-react-query";
import { History, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { openView } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/fields";
import { formatMoment } from "@/components/ui/format";
import { EmptyState, Loading, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { Automation } from "@/lib/automation/types";
import { WorkflowGraph } from "./graph";
import { NodeDetails } from "./node-details";
import { StatusBadge, statusLabel } from "./status";

export function openRuns({ id, plan }: Automation): void {
  openView({ id: `automation:${id}`, title: plan.name, icon: History, component: () => <RunsTab id={id} /> });
}

function RunsTab({ id }: { id: string }): ReactNode {
  const { data: runs, error } = useSubscription(trpc.automations.history.subscriptionOptions({ workspaceId, id }));
  const [picked, setPicked] = useState<string | null>(null);
  if (error) return <EmptyState icon={History} title={error.message} />;
  if (!runs) return <Loading />;
  const shown = runs.find((run) => run.id === picked) ?? runs.find(({ status }) => status === "running") ?? runs[0];
  if (!shown) return <EmptyState icon={History} title={t("It has not run yet")} />;
  return (
    <div className="flex h-full flex-col">
      <div className="flex items-center gap-2 border-b p-2">
        <Select aria-label={t("Run history")} value={shown.id} onChange={(event) => setPicked(event.target.value)}>
          {runs.map((run) => (
            <option key={run.id} value={run.id}>
              {[formatMoment(run.startedAt), statusLabel(run.status), run.note.slice(0, 60)]
                .filter(Boolean)
                .join(" · ")}
            </option>
          ))}
        </Select>
        <StatusBadge status={shown.waiting ? "waiting" : shown.status} />
        {shown.status === "running" && can("run") && (
          <Button
            icon={Square}
            onClick={() => api.automations.cancel.mutate({ workspaceId, runId: shown.id }).catch(reportError)}
          >
            {t("Cancel run")}
          </Button>
        )}
      </div>
      <RunView key={shown.id} runId={shown.id} />
    </div>
  );
}

function RunView({ runId }: { runId: string }): ReactNode {
  const { data: run, error } = useSubscription(trpc.automations.run.subscriptionOptions({ workspaceId, runId }));
  const [picked, setPicked] = useState<number | null>(null);
  if (!run) return <Unanswered error={error} />;
  const lastIn = (status: string): number => run.nodes.findLastIndex(({ id }) => run.states[id]?.status === status);
  // Until someone picks a node, the one that most needs looking at is shown.
  const chosen = picked ?? ["waiting", "failed", "running", "succeeded"].map(lastIn).find((index) => index >= 0) ?? 0;
  const node = run.nodes[chosen];
  return (
    <>
      {run.nodes.length > 1 && (
        <div className="h-1/2 shrink-0 border-b">
          <WorkflowGraph nodes={run.nodes} states={run.states} chosen={chosen} onChoose={setPicked} />
        </div>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section aria-label={t("Node")} tabIndex={0} className="min-h-0 flex-1 overflow-y-auto p-4">
        {node && <NodeDetails run={run} node={node} />}
      </section>
    </>
  );
}
