import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Badge } from "@/components/ui/states";
import type { AgentOverview } from "@/server/agents/acp";
import { InstallButton, InstallStatus, SignInButton } from "./agent-actions";

function StateBadge({ agent }: { agent: AgentOverview }): ReactNode {
  if (agent.state === "ready") return <Badge tone="success">{t("Installed")}</Badge>;
  if (agent.state === "unsupported") return <Badge tone="warning">{t("Needs a newer Node")}</Badge>;
  return agent.command ? <Badge tone="danger">{t("Command not found")}</Badge> : null;
}

function summary({ command, args, installed, release }: AgentOverview): string {
  if (command || !release) return [command, ...args].join(" ");
  const { version, megabytes, minNode } = release;
  if (!installed) {
    const size = t("Version {version}, about {megabytes} MB", { version, megabytes });
    return minNode ? `${size} · ${t("Needs Node {minNode}", { minNode })}` : size;
  }
  const where = installed.source === "PATH" ? t("Found on PATH") : t("In the data folder");
  if (installed.version === version) return `${t("Version {version}", { version })} · ${where}`;
  const found = installed.version ? t("Version {version}", { version: installed.version }) : t("Unknown version");
  return `${found} · ${where} · ${t("Tested with {version}", { version })}`;
}

interface AgentRowProps {
  agent: AgentOverview;
  /** Further buttons. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function AgentRow({ agent, actions, children }: AgentRowProps): ReactNode {
  const { release, installed, command } = agent;
  const installable = release && !command && installed?.version !== release.version;
  return (
    <li aria-label={agent.name} className="grid grid-cols-1 gap-2 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
        <div className="min-w-0 flex-1 basis-40">
          <div className="flex items-center gap-2">
            <span className="truncate font-medium">{agent.name}</span>
            <StateBadge agent={agent} />
          </div>
          <p className="wrap-anywhere mt-0.5 text-muted text-xs">{summary(agent)}</p>
        </div>
        <div className="flex items-center gap-1.5">
          {installable && <InstallButton agent={agent} label={installed ? t("Install tested version") : undefined} />}
          <SignInButton agent={agent} />
          {actions}
        </div>
      </div>
      {agent.state === "unsupported" && <p className="text-warning text-xs">{agent.detail}</p>}
      <InstallStatus agent={agent} />
      {children}
    </li>
  );
}
