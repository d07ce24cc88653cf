import { Pencil, Plus, RotateCw } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { ServerStatus } from "@/server/languages/types";
import { ServerDialog } from "./server-dialog";
import { stateLabel } from "./state-label";
import { useLanguages } from "./store";

const TONES = {
  off: "neutral",
  missing: "neutral",
  idle: "neutral",
  starting: "accent",
  running: "success",
  needs_consent: "warning",
  failed: "danger",
} as const;

function edit(server?: ServerStatus): void {
  void showDialog<void>((close) => <ServerDialog server={server} onClose={close} />);
}

export function LanguagesSettings(): ReactNode {
  const servers = useLanguages((state) => state.servers);
  useEffect(() => void api.languages.probe.mutate({ workspaceId }).catch(reportError), []);
  return (
    <SettingsSection
      title={t("Language servers")}
      description={t(
        "They give the editor completion and navigation, and show problems to you and to the built-in agent.",
      )}
      action={
        <Button needs="admin" icon={Plus} onClick={() => edit()}>
          {t("Add server")}
        </Button>
      }
    >
      {servers ? (
        <ul className="divide-y rounded-lg border">
          {servers.map((server) => (
            <ServerRow key={server.id} server={server} />
          ))}
        </ul>
      ) : (
        <Loading />
      )}
    </SettingsSection>
  );
}

function ServerRow({ server }: { server: ServerStatus }): ReactNode {
  const { id, name, state, detail, command, languages } = server;
  const consent = (allowed: boolean): unknown =>
    api.languages.consent.mutate({ workspaceId, id, allowed }).catch(reportError);
  const isUsable = state !== "off" && state !== "missing" && state !== "needs_consent";
  return (
    <li aria-label={name} className="grid grid-cols-1 gap-1 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="truncate font-medium">{name}</span>
        <Badge tone={TONES[state]}>{stateLabel(server)}</Badge>
        <div className="ml-auto flex items-center gap-1">
          {state === "needs_consent" && (
            <Button size="sm" onClick={() => consent(true)}>
              {t("Allow in this workspace")}
            </Button>
          )}
          {isUsable && command !== null && (
            <Button size="sm" variant="ghost" onClick={() => consent(false)}>
              {t("Stop allowing")}
            </Button>
          )}
          {(state === "running" || state === "failed") && (
            <IconButton
              icon={RotateCw}
              label={t("Restart {name}", { name })}
              onClick={() => api.languages.restart.mutate({ workspaceId, id }).catch(reportError)}
            />
          )}
          <IconButton icon={Pencil} needs="admin" label={t("Edit {name}", { name })} onClick={() => edit(server)} />
        </div>
      </div>
      <p className="wrap-anywhere font-mono text-muted text-xs">{Object.keys(languages).join(" ")}</p>
      {state === "missing" && <p className="wrap-anywhere text-muted text-xs">{detail}</p>}
      {state === "needs_consent" && (
        <p className="wrap-anywhere text-muted text-xs">
          {t("{command} may run this project's build scripts and plugins as soon as a file is opened.", {
            command: [command, ...server.args].join(" "),
          })}
        </p>
      )}
      {state === "failed" && (
        <Callout tone="danger" className="mt-1 whitespace-pre-wrap text-xs">
          {detail}
        </Callout>
      )}
    </li>
  );
}
