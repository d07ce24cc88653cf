import { useSubscription } from "@trpc/tanstack-react-query";
import { Pencil, Plug, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm, showDialog } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, EmptyState, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { McpOverview } from "@/server/mcp/types";
import { type ConfiguredServer, ServerDialog } from "./server-dialog";
import { connect, ServerRow } from "./server-row";

function edit(server?: ConfiguredServer): void {
  void showDialog<void>((close) => <ServerDialog server={server} onClose={close} />);
}

async function remove(name: string): Promise<void> {
  const description = t("Its stored variables and headers are deleted too.");
  if (await confirm({ title: t("Remove {name}?", { name }), description, action: t("Remove"), danger: true })) {
    await api.mcp.remove.mutate({ name }).catch(reportError);
  }
}

export function McpSettings(): ReactNode {
  const { data, error } = useSubscription(trpc.mcp.watch.subscriptionOptions({ workspaceId }));
  if (!data) return <Unanswered error={error} />;
  return (
    <>
      <SettingsSection
        title={t("MCP servers")}
        description={t("Extra tools for every agent, in every workspace.")}
        action={
          <Button needs="admin" icon={Plus} onClick={() => edit()}>
            {t("Add server")}
          </Button>
        }
      >
        {data.configured.length === 0 ? (
          <div className="rounded-lg border border-dashed">
            <EmptyState
              icon={Plug}
              title={t("No MCP servers yet")}
              description={t("Add a program that speaks MCP, or the address of one.")}
            />
          </div>
        ) : (
          <ul className="divide-y rounded-lg border">
            {data.configured.map((server) => {
              const { name, transport } = server;
              const target =
                transport.type === "http" ? transport.url : [transport.command, ...transport.args].join(" ");
              return (
                <ServerRow key={name} name={name} status={server} enabled={server.enabled} target={target}>
                  <IconButton
                    icon={Pencil}
                    needs="admin"
                    label={t("Edit {name}", { name })}
                    onClick={() => edit(server)}
                  />
                  <IconButton
                    icon={Trash2}
                    needs="admin"
                    label={t("Remove {name}", { name })}
                    onClick={() => remove(name)}
                  />
                </ServerRow>
              );
            })}
          </ul>
        )}
      </SettingsSection>
      {data.added.length > 0 && (
        <SettingsSection title={t("Added by plugins")}>
          <ul className="divide-y rounded-lg border">
            {data.added.map((server) => (
              <ServerRow key={server.name} name={server.name} status={server} enabled target={server.plugin} />
            ))}
          </ul>
        </SettingsSection>
      )}
      {data.offered.length + data.offerErrors.length > 0 && (
        <SettingsSection
          title={t("Offered by this project")}
          description={t(
            "From its .mcp.json. A server runs with your rights, so read it first. If its entry changes, it is off again.",
          )}
        >
          {data.offerErrors.map((text) => (
            <Callout key={text} tone="warning">
              {text}
            </Callout>
          ))}
          {data.offered.length > 0 && (
            <ul className="divide-y rounded-lg border">
              {data.offered.map((offer) => (
                <OfferRow key={offer.config.name} offer={offer} />
              ))}
            </ul>
          )}
        </SettingsSection>
      )}
    </>
  );
}

function OfferRow({ offer }: { offer: McpOverview["offered"][number] }): ReactNode {
  const {
    config: { name, type: _, ...entry },
    digest,
    enabled,
    shadowed,
  } = offer;
  const toggle = async (): Promise<void> => {
    await api.mcp.consent.mutate({ workspaceId, name, digest, enabled: !enabled });
    if (!enabled) connect(name);
  };
  // As JSON, so that line breaks and where each argument ends cannot be disguised.
  const target = Object.entries(entry)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .filter((line) => !/^\w+: (\{\}|\[\])$/.test(line));
  return (
    <ServerRow name={name} status={offer} enabled={enabled} target={target.join("\n")}>
      {shadowed ? (
        <span className="text-muted text-xs">{t("Your server of this name is used")}</span>
      ) : (
        <Button size="sm" variant={enabled ? "ghost" : "secondary"} onClick={() => toggle().catch(reportError)}>
          {enabled ? t("Stop allowing") : t("Allow in this workspace")}
        </Button>
      )}
    </ServerRow>
  );
}
