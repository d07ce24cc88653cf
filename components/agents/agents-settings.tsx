import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Settings2, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { SubAgentSettings } from "@/components/sub-agents/sub-agent-settings";
import { Button, IconButton } from "@/components/ui/button";
import { confirm, showDialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/fields";
import { Form } from "@/components/ui/form";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { AgentOverview } from "@/server/agents/acp";
import { AgentDialog } from "./agent-dialog";
import { AgentRow } from "./agent-row";
import { useOverview } from "./overview";

function edit(agent?: AgentOverview): void {
  void showDialog<void>((close) => <AgentDialog agent={agent} onClose={() => close()} />);
}

async function remove({ id, name }: AgentOverview): Promise<void> {
  const agreed = await confirm({
    title: t("Remove {name}?", { name }),
    description: t("Its sessions are kept, and can be handed to another agent."),
    action: t("Remove"),
    danger: true,
  });
  if (agreed) await api.hostedAgents.remove.mutate({ id });
}

export function AgentsSettings(): ReactNode {
  const { data, error } = useOverview();
  if (error || !data) return <Unanswered error={error} />;
  return (
    <>
      <SettingsSection
        title={t("Hosted agents")}
        description={t(
          "They run on this server, in the workspace, and their requests pass the same guard as the built-in agent's.",
        )}
        action={
          <Button icon={Plus} onClick={() => edit()}>
            {t("Add agent")}
          </Button>
        }
      >
        <ul className="divide-y rounded-lg border">
          {data.agents.map((agent) => (
            <ConfigurableAgent key={agent.id} agent={agent} />
          ))}
        </ul>
      </SettingsSection>
      <FolderTrust />
      <SettingsSection
        title={t("Uploads")}
        description={t(
          "Some uploads are copied into the workspace for an agent to read, and removed when the turn ends.",
        )}
      >
        <Checkbox
          label={t("Keep copies of uploads")}
          checked={data.keepUploads}
          onChange={({ target }) => api.hostedAgents.setKeepUploads.mutate({ keep: target.checked }).catch(reportError)}
        />
      </SettingsSection>
      <SubAgentSettings />
      <NodeChoice key={data.node} saved={data.node} />
    </>
  );
}

function ConfigurableAgent({ agent }: { agent: AgentOverview }): ReactNode {
  const { id, name, providers } = agent;
  const removable = !agent.release || agent.installed?.source === "data folder";
  return (
    <AgentRow
      agent={agent}
      actions={
        <>
          {removable && (
            <IconButton
              icon={Trash2}
              label={t("Remove {name}", { name })}
              onClick={() => remove(agent).catch(reportError)}
            />
          )}
          <IconButton icon={Settings2} label={t("Configure {name}", { name })} onClick={() => edit(agent)} />
        </>
      }
    >
      {agent.state === "ready" && providers.length > 0 && (
        <div className="text-xs">
          <Checkbox
            label={t("Use provider keys ({providers})", { providers: providers.join(", ") })}
            checked={agent.useProviderKeys}
            onChange={({ target }) =>
              api.hostedAgents.setUseProviderKeys.mutate({ id, use: target.checked }).catch(reportError)
            }
          />
        </div>
      )}
    </AgentRow>
  );
}

function FolderTrust(): ReactNode {
  const { data, refetch } = useQuery(trpc.hostedAgents.trust.queryOptions({ workspaceId }, { staleTime: 0 }));
  const save = useMutation(
    trpc.hostedAgents.setTrust.mutationOptions({ onError: reportError, onSuccess: () => refetch() }),
  );
  return (
    <SettingsSection
      title={t("This folder's agent configuration")}
      description={t(
        "A repository can bring hooks, MCP servers and allowed commands for an agent, which then run without asking. Trust it only if you trust everyone who can change it. The choice applies to agents started afterwards.",
      )}
    >
      <Checkbox
        label={t("Trust this folder")}
        disabled={!data}
        checked={save.isPending ? save.variables.trusted : (data?.trusted ?? false)}
        onChange={({ target }) => save.mutate({ workspaceId, trusted: target.checked })}
      />
      {data && data.paths.length > 0 && (
        <p className="text-muted text-xs">{t("Found here: {paths}", { paths: data.paths.join(", ") })}</p>
      )}
    </SettingsSection>
  );
}

function NodeChoice({ saved }: { saved: string }): ReactNode {
  const [path, setPath] = useState(saved);
  const save = useMutation(trpc.hostedAgents.setNode.mutationOptions());
  return (
    <SettingsSection
      title={t("Node for agents")}
      description={t("Codex needs Node 22 or later. If this server runs on an older one, name a newer one here.")}
    >
      <Form className="grid max-w-md grid-cols-[1fr_auto] items-end gap-2" onSubmit={() => save.mutate({ path })}>
        <Field label={t("Path of node")}>
          <Input
            value={path}
            placeholder={t("The server's own")}
            className="font-mono"
            onChange={(event) => setPath(event.target.value)}
          />
        </Field>
        <Button type="submit" busy={save.isPending} disabled={path.trim() === saved}>
          {t("Save")}
        </Button>
      </Form>
      {save.error && <Callout tone="danger">{save.error.message}</Callout>}
    </SettingsSection>
  );
}
