import { Download, LogIn } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { closeSettings } from "@/components/shell/layout";
import { showTerminal } from "@/components/terminal/actions";
import { Button } from "@/components/ui/button";
import { confirm } from "@/components/ui/dialog";
import { Callout, ProgressBar } from "@/components/ui/states";
import { reportError, toast } from "@/components/ui/toast";
import type { AgentOverview } from "@/server/agents/acp";

interface Props {
  agent: AgentOverview;
}

export function InstallButton({ agent, label = t("Install") }: Props & { label?: string }): ReactNode {
  const { id, name } = agent;
  return agent.install?.state === "running" ? (
    <Button
      size="sm"
      aria-label={t("Cancel installing {name}", { name })}
      onClick={() => api.hostedAgents.cancelInstall.mutate({ id }).catch(reportError)}
    >
      {t("Cancel")}
    </Button>
  ) : (
    <Button
      size="sm"
      icon={Download}
      aria-label={`${label}: ${name}`}
      onClick={() => api.hostedAgents.install.mutate({ id }).catch(reportError)}
    >
      {label}
    </Button>
  );
}

/** The progress of a running install, or why the last one failed. */
export function InstallStatus({ agent: { install, release, name } }: Props): ReactNode {
  if (!install || !release) return null;
  if (install.state === "failed") {
    return (
      <Callout tone="danger" className="w-full text-xs">
        {t("{name} could not be installed.", { name })} {install.error}
      </Callout>
    );
  }
  // The size differs a little between platforms, and the bar must not look finished early.
  const value = 0.02 + 0.95 * Math.min(install.megabytes / release.megabytes, 1);
  return (
    <div className="grid w-full gap-1">
      <ProgressBar value={value} label={t("Installing {name}", { name })} />
      <p className="text-muted text-xs tabular-nums">
        {t("{done} of about {total} MB", { done: install.megabytes, total: release.megabytes })}
      </p>
    </div>
  );
}

async function signIn({ id, name, providers, useProviderKeys }: AgentOverview): Promise<void> {
  if (useProviderKeys && providers.length > 0) {
    const agreed = await confirm({
      title: t("Sign in to {name}?", { name }),
      description: t("It will then use its own account in place of your provider keys."),
      action: t("Sign in"),
    });
    if (!agreed) return;
    await api.hostedAgents.setUseProviderKeys.mutate({ id, use: false });
  }
  const terminal = await api.hostedAgents.signIn.mutate({ workspaceId, id });
  closeSettings();
  showTerminal(terminal.id);
  toast(t("Follow the steps in the terminal, then send your message."));
}

export function SignInButton({ agent }: Props): ReactNode {
  if (!agent.canSignIn) return null;
  return (
    <Button
      size="sm"
      icon={LogIn}
      aria-label={t("Sign in to {name}", { name: agent.name })}
      onClick={() => signIn(agent).catch(reportError)}
    >
      {t("Sign in")}
    </Button>
  );
}
