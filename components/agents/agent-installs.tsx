import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Unanswered } from "@/components/ui/states";
import { AgentRow } from "./agent-row";
import { useOverview } from "./overview";

/** The agents that can be installed, for a first run. */
export function AgentInstalls(): ReactNode {
  const { data, error } = useOverview();
  if (error || !data) return <Unanswered error={error} />;
  return (
    <div className="grid grid-cols-1 gap-2">
      <ul className="divide-y rounded-lg border">
        {data.agents.map((agent) => agent.release && <AgentRow key={agent.id} agent={agent} />)}
      </ul>
      <p className="text-muted text-xs leading-relaxed">
        {t("Installed from npm into Wheelhouse's data folder. You then sign in with your own account.")}
      </p>
    </div>
  );
}
