import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Field, Input, Select } from "@/components/ui/fields";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, Loading } from "@/components/ui/states";
import { MAX_ACTIVE_SUB_AGENTS, MAX_AGENT_MESSAGES } from "@/lib/session/sub-agents";
import type { SubAgentSettings as Values } from "@/server/sub-sessions/settings";

export function SubAgentSettings(): ReactNode {
  const { data, error } = useQuery(trpc.subSessions.settings.queryOptions(undefined, { gcTime: 0 }));
  const save = useMutation(trpc.subSessions.saveSettings.mutationOptions());
  const failure = error ?? save.error;
  const count = (name: "maxActive" | "maxMessages", max: number): ReactNode => (
    <Input
      type="number"
      required
      min={1}
      max={max}
      defaultValue={data?.[name]}
      className="invalid:border-danger"
      onChange={({ target }) => target.validity.valid && save.mutate({ [name]: target.valueAsNumber })}
    />
  );
  return (
    <SettingsSection
      title={t("Sub-agents")}
      description={t("An agent can hand tasks to sub-agents, which work in the background.")}
    >
      {!data && !error && <Loading />}
      {data && (
        <div className="grid grid-cols-1 gap-3 sm:grid-cols-3">
          <Field label={t("Sub-agents work in")} hint={t("Unless their type says otherwise. A copy needs git.")}>
            <Select
              defaultValue={data.workspace}
              onChange={({ target }) => save.mutate({ workspace: target.value as Values["workspace"] })}
            >
              <option value="share">{t("The parent's folder")}</option>
              <option value="copy">{t("An isolated copy")}</option>
              <option value="empty">{t("An empty folder")}</option>
            </Select>
          </Field>
          <Field label={t("At work at once")} hint={t("For each session, 1 to {max}.", { max: MAX_ACTIVE_SUB_AGENTS })}>
            {count("maxActive", MAX_ACTIVE_SUB_AGENTS)}
          </Field>
          <Field
            label={t("Messages between agents")}
            hint={t("Until a person writes again, 1 to {max}.", { max: MAX_AGENT_MESSAGES })}
          >
            {count("maxMessages", MAX_AGENT_MESSAGES)}
          </Field>
        </div>
      )}
      {failure && <Callout tone="danger">{failure.message}</Callout>}
    </SettingsSection>
  );
}
