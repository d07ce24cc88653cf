import clsx from "clsx";
import { ChevronDown, type LucideIcon, Settings2 } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useOverview } from "@/components/agent-types/overview";
import { useBackends } from "@/components/api/backends";
import { t } from "@/components/i18n";
import { useOpenSession, useSession } from "@/components/session/store";
import { openSettings } from "@/components/shell/layout";
import { Menu, type MenuItem } from "@/components/ui/menu";
import { reportError } from "@/components/ui/toast";
import type { Mode, SessionConfig } from "@/lib/session/inputs";
import type { BackendInfo } from "@/server/agents/registry";
import { changeConfig, useDraftConfig } from "./config";
import { focusComposer } from "./draft";
import { MODES } from "./modes";

const NOT_READY: Record<BackendInfo["state"], string | undefined> = {
  ready: undefined,
  not_installed: t("Not installed"),
  not_configured: t("Not set up"),
  unsupported: t("Cannot run on this server"),
};

function choose(change: Partial<SessionConfig>): void {
  changeConfig(change).catch(reportError);
  // The menu holds on to the focus until it has closed.
  requestAnimationFrame(focusComposer);
}

export function ModePicker(): ReactNode {
  const { mode } = useDraftConfig();
  const items = (): MenuItem[] => [
    { heading: t("Mode") },
    ...(Object.keys(MODES) as Mode[]).map((id) => ({
      ...MODES[id],
      checked: id === mode,
      run: () => choose({ mode: id }),
    })),
  ];
  return (
    <Menu items={items}>
      <Picker name={t("Mode")} value={MODES[mode].label} icon={MODES[mode].icon} warn={mode === "autonomous"} />
    </Menu>
  );
}

export function AgentPickers(): ReactNode {
  const config = useDraftConfig();
  const backends = useBackends()?.backends ?? [];
  const started = useSession((session) => (session?.head.turnCount ?? 0) > 0);
  const types = useOverview().data?.types.filter(({ name }) => name !== "compressor") ?? [];
  const { agentType = "main" } = config;
  const sessionModels = useSession((session) => session?.head.models);

  const backend = backends.find(({ id }) => id === config.backend);
  const models = sessionModels?.length ? sessionModels : (backend?.models ?? []);
  // Until the session exists, the server has not yet put the type's model in its config.
  const model = (!started && types.find(({ name }) => name === agentType)?.definition.model) || config.model;
  const modelName = models.find(({ id }) => id === model)?.name ?? model ?? t("Default model");

  const backendItems = (): MenuItem[] => [
    { heading: started ? t("Hand this conversation to") : t("Agent") },
    ...backends.map(({ id, name, state }) => ({
      label: name,
      description: NOT_READY[state],
      checked: id === config.backend,
      disabled: state === "unsupported",
      run: () => choose({ backend: id }),
    })),
    "separator",
    { heading: t("Agent type") },
    ...types.map(({ name, definition }) => ({
      label: name,
      checked: name === agentType,
      run: () => choose({ agentType: name, ...(definition.backend && { backend: definition.backend }) }),
    })),
    "separator",
    { label: t("Manage agents…"), icon: Settings2, run: () => openSettings("agents") },
  ];
  const modelItems = (): MenuItem[] => [
    { heading: t("Model") },
    ...[{ id: null, name: t("Default model") }, ...models].map(({ id, name }) => ({
      label: name,
      checked: id === config.model,
      run: () => choose({ model: id }),
    })),
    "separator",
    { label: t("Manage models…"), icon: Settings2, run: () => openSettings("providers") },
  ];

  return (
    <div className="flex min-w-0 flex-1 items-center">
      <Menu items={backendItems}>
        <Picker
          name={t("Agent")}
          value={[backend?.name ?? config.backend, agentType !== "main" && agentType].filter(Boolean).join(" · ")}
        />
      </Menu>
      <Menu items={modelItems}>
        <Picker name={t("Model")} value={modelName} />
      </Menu>
    </div>
  );
}

interface PickerProps extends ComponentProps<"button"> {
  name: string;
  value: string;
  icon?: LucideIcon;
  warn?: boolean;
}

function Picker({ name, value, icon: Icon, warn, ...props }: PickerProps): ReactNode {
  // Between the first message and the server's answer there is nothing yet to configure.
  const disabled = useOpenSession(({ id, session }) => id !== null && session === null);
  return (
    <button
      type="button"
      aria-label={`${name}: ${value}`}
      title={`${name}: ${value}`}
      className={clsx(
        "flex h-7 pointer-coarse:h-9 min-w-0 items-center gap-1 rounded-md px-1.5 text-xs hover:bg-hover data-[state=open]:bg-hover",
        warn ? "text-warning" : "text-muted hover:text-fg",
      )}
      {...props}
      disabled={disabled}
    >
      {Icon && <Icon className="size-3.5 shrink-0" aria-hidden />}
      <span className="truncate">{value}</span>
      <ChevronDown className="size-3 shrink-0 opacity-70" aria-hidden />
    </button>
  );
}
