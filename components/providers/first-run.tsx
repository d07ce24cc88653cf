import { Bot, HardDrive, KeyRound } from "lucide-react";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { AgentInstalls } from "@/components/agents/agent-installs";
import { can } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { openSettings } from "@/components/shell/layout";
import { Button } from "@/components/ui/button";
import { Callout, EmptyState, Unanswered } from "@/components/ui/states";
import { useOverview } from "./overview";
import { ProviderForm } from "./provider-form";

/** Shown in the chat while no backend is ready. */
export function FirstRun(): ReactNode {
  if (can("admin")) return <Choices />;
  return (
    <EmptyState
      icon={KeyRound}
      title={t("Connect a model")}
      description={t("The team has no model provider yet. Ask an admin to add one, or use a key of your own.")}
    >
      <Button onClick={() => openSettings("keys")}>{t("Your keys")}</Button>
    </EmptyState>
  );
}

function Choices(): ReactNode {
  const { data, error } = useOverview();
  if (error || !data) return <Unanswered error={error} />;

  const form = (local: boolean): ReactNode => (
    <ProviderForm brief kinds={data.kinds.filter((kind) => Boolean(kind.local) === local)} />
  );
  const choices = [
    { id: "key", icon: KeyRound, label: t("Paste a key"), content: form(false) },
    { id: "local", icon: HardDrive, label: t("Local model"), content: form(true) },
    { id: "agent", icon: Bot, label: t("Install an agent"), content: <AgentInstalls /> },
  ];
  return (
    <section aria-label={t("Connect a model")} className="mx-auto grid w-full max-w-md grid-cols-1 gap-4 text-left">
      <div>
        <h2 className="font-semibold text-base">{t("Connect a model")}</h2>
        <p className="mt-1 text-pretty text-muted leading-relaxed">
          {t("The editor and the terminal work already. For the chat, pick one of these.")}
        </p>
      </div>
      {data.providers.map(
        ({ id, problem }) =>
          problem && (
            <Callout key={id} tone="warning">
              {problem}
            </Callout>
          ),
      )}
      <Tabs.Root defaultValue="key" className="grid grid-cols-1 gap-4">
        <Tabs.List aria-label={t("Connect a model")} className="grid grid-cols-3 gap-2">
          {choices.map(({ id, icon: Icon, label }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              className="grid content-start justify-items-center gap-1.5 rounded-lg border px-1 py-3 font-medium text-muted text-xs hover:bg-hover aria-selected:border-accent aria-selected:bg-accent-soft aria-selected:text-accent"
            >
              <Icon className="size-4" aria-hidden />
              {label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {choices.map(({ id, content }) => (
          <Tabs.Content key={id} value={id} tabIndex={-1}>
            {content}
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </section>
  );
}
