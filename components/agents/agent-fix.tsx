import { ChartColumn, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { openSettings } from "@/components/shell/layout";
import { Button } from "@/components/ui/button";
import type { Failure } from "@/lib/session/types";
import { InstallButton, InstallStatus, SignInButton } from "./agent-actions";
import { useOverview } from "./overview";

interface AgentFixProps {
  backend: string;
  failure: Failure;
}

/** The buttons that cure a failure, for its card. */
export function AgentFix(props: AgentFixProps): ReactNode {
  if (props.failure.kind === "budget") {
    return (
      <Button size="sm" icon={ChartColumn} onClick={() => openSettings("usage")}>
        {t("Usage")}
      </Button>
    );
  }
  const curable = ["not_installed", "not_configured", "auth"].includes(props.failure.kind);
  return curable && <Cures {...props} />;
}

function Cures({ backend, failure }: AgentFixProps): ReactNode {
  const { data } = useOverview();
  if (!data) return null;
  const agent = data.agents.find(({ id }) => id === backend);
  const agentSettings = (
    <Button size="sm" icon={Settings} onClick={() => openSettings("agents")}>
      {t("Agent settings")}
    </Button>
  );
  if (agent && failure.kind === "not_installed") {
    if (agent.state === "ready") return <span className="self-center text-success text-xs">{t("Installed")}</span>;
    if (agent.state === "unsupported" || agent.command) return agentSettings;
    return (
      <>
        <InstallButton agent={agent} />
        <InstallStatus agent={agent} />
      </>
    );
  }
  if (agent && !agent.release) return agentSettings;
  return (
    <>
      {agent && <SignInButton agent={agent} />}
      <Button size="sm" icon={Settings} onClick={() => openSettings("providers")}>
        {t("Provider settings")}
      </Button>
    </>
  );
}
