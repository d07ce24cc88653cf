import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { MODES } from "@/components/composer/modes";
import { t } from "@/components/i18n";
import { Field, Textarea } from "@/components/ui/fields";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Unanswered } from "@/components/ui/states";

const DECISIONS = {
  allow: { tone: "success", label: t("Runs") },
  ask: { tone: "warning", label: t("Asks") },
  deny: { tone: "danger", label: t("Denied") },
} as const;

export function TryCommand(): ReactNode {
  const [command, setCommand] = useState("");
  const enabled = command.trim() !== "";
  const { data, error } = useQuery(
    trpc.policy.tryCommand.queryOptions({ workspaceId, command }, { enabled, placeholderData: keepPreviousData }),
  );
  return (
    <SettingsSection
      title={t("Guard")}
      description={t(
        "One guard judges what every agent asks to do. It is not a sandbox: a command that is allowed runs with your rights.",
      )}
    >
      <Field label={t("Try a command")} hint={t("See what each mode would answer. Nothing is run.")}>
        <Textarea
          rows={1}
          spellCheck={false}
          className="field-sizing-content max-h-40 resize-none font-mono"
          placeholder="pnpm -r publish"
          value={command}
          onChange={(event) => setCommand(event.target.value)}
        />
      </Field>
      {enabled && !data && <Unanswered error={error} />}
      {enabled && data && (
        <ul aria-label={t("Verdicts")} aria-live="polite" className="divide-y rounded-lg border">
          {data.map(({ mode, verdict }) => (
            <li
              key={mode}
              className="grid grid-cols-[6rem_4rem_1fr] items-baseline justify-items-start gap-x-2 px-3 py-2"
            >
              <span className="font-medium">{MODES[mode].label}</span>
              <Badge tone={DECISIONS[verdict.decision].tone}>{DECISIONS[verdict.decision].label}</Badge>
              {verdict.decision !== "allow" && (
                <span className="wrap-anywhere text-muted text-xs max-sm:col-span-3">{verdict.reason}</span>
              )}
            </li>
          ))}
        </ul>
      )}
    </SettingsSection>
  );
}
