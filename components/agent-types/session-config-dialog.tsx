import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Dialog, showDialog } from "@/components/ui/dialog";
import { Unanswered } from "@/components/ui/states";

export function openSessionConfig(sessionId: string): Promise<void> {
  return showDialog((close) => (
    <Dialog
      size="md"
      title={t("Session configuration")}
      description={t("The defaults, the agent type and a script's request, merged. Secrets are hidden.")}
      onClose={close}
    >
      <SessionConfig sessionId={sessionId} />
    </Dialog>
  ));
}

function SessionConfig({ sessionId }: { sessionId: string }): ReactNode {
  const { data, error } = useQuery(trpc.sessions.describe.queryOptions({ sessionId }));
  if (error || !data) return <Unanswered error={error} />;
  const { config, setup, sessionTools, userPrompt } = data;
  const { systemPrompt, tools, disallowedTools, ...rest } = setup;
  const rows = [
    [t("Agent type"), config.agentType],
    [t("Version"), config.promptVersion],
    [t("Agent"), config.backend],
    [t("Model"), setup.provider?.model ?? config.model ?? t("Default model")],
    [t("Mode"), config.mode],
    [t("Tools"), [...(tools ?? [t("All tools")]), ...sessionTools].join(", ")],
    [t("Left out"), disallowedTools?.join(", ")],
    [t("Message template"), userPrompt],
    [t("Other settings"), JSON.stringify(rest, null, 2)],
    [systemPrompt?.mode === "append" ? t("Added to its system prompt") : t("System prompt"), systemPrompt?.text],
  ].filter(([, value]) => value);
  return (
    <dl tabIndex={0} className="grid gap-x-4 gap-y-2 outline-none sm:grid-cols-[9rem_1fr]">
      {rows.map(([label, value]) => (
        <Fragment key={label}>
          <dt className="text-muted">{label}</dt>
          <dd className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
