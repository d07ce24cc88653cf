import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Badge, Callout } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { McpState } from "@/server/mcp/types";

const STATES = {
  idle: { tone: "neutral", label: t("Starts when needed") },
  connecting: { tone: "accent", label: t("Connecting") },
  connected: { tone: "success", label: t("Connected") },
  failed: { tone: "danger", label: t("Failed") },
} as const;

export function connect(name: string): void {
  api.mcp.reconnect.mutate({ workspaceId, name }).catch(reportError);
}

interface ServerRowProps {
  name: string;
  status: McpState;
  enabled: boolean;
  /** The command or address. */
  target: string;
  /** Actions. */
  children?: ReactNode;
}

export function ServerRow({
  name,
  status: { state, error, tools },
  enabled,
  target,
  children,
}: ServerRowProps): ReactNode {
  return (
    <li aria-label={name} className="grid grid-cols-1 gap-1 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="truncate font-medium">{name}</span>
        {enabled ? <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge> : <Badge>{t("Off")}</Badge>}
        <div className="ml-auto flex items-center gap-1">
          {enabled && (
            <IconButton icon={RotateCw} label={t("Connect to {name}", { name })} onClick={() => connect(name)} />
          )}
          {children}
        </div>
      </div>
      <p className="wrap-anywhere whitespace-pre-wrap font-mono text-muted text-xs">{target}</p>
      {error && (
        <Callout tone="danger" className="mt-1 whitespace-pre-wrap text-xs">
          {error}
        </Callout>
      )}
      {state === "connected" && (
        <details className="text-xs">
          <summary className="w-fit cursor-pointer py-1 text-muted hover:text-fg">
            {t("Tools: {count}", { count: tools.length })}
          </summary>
          <dl className="grid grid-cols-1 gap-1.5 pt-1 pl-3">
            {tools.map((tool) => (
              <div key={tool.name}>
                <dt className="wrap-anywhere font-mono">{tool.name}</dt>
                <dd className="line-clamp-2 text-muted">{tool.description}</dd>
              </div>
            ))}
          </dl>
        </details>
      )}
    </li>
  );
}
