import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Unanswered } from "@/components/ui/states";
import { BLANK_TEMPLATE, type Template } from "@/lib/agent-types/templates";
import { ConfigProblem, EntryRow, ReloadButton } from "./entry-list";
import { useOverview } from "./overview";
import { TemplateDialog } from "./template-dialog";

export function PromptsSettings(): ReactNode {
  const { data: overview, error } = useOverview();
  if (error || !overview) return <Unanswered error={error} />;
  const edit = (initial: Template, original?: string): Promise<void> =>
    showDialog((close) => <TemplateDialog overview={overview} initial={initial} original={original} onClose={close} />);
  return (
    <>
      <SettingsSection
        title={t("Prompt templates")}
        description={t("A system prompt is made of sections. Add your own, and upgrades keep them.")}
        action={
          <Button size="sm" icon={Plus} onClick={() => edit({ ...BLANK_TEMPLATE, extends: "main" })}>
            {t("New template")}
          </Button>
        }
      >
        <ConfigProblem problem={overview.problem} />
        <ul aria-label={t("Prompt templates")} className="divide-y rounded-lg border">
          {overview.templates.map(({ template, ...entry }) => (
            <EntryRow
              key={entry.name}
              kind="templates"
              entry={entry}
              description={template.description}
              facts={Object.keys(template.versions)}
              onEdit={() => edit(template, entry.name)}
              onCopy={() => edit(template)}
            />
          ))}
        </ul>
        <div>
          <ReloadButton />
        </div>
      </SettingsSection>
      <VersionResults />
    </>
  );
}

function VersionResults(): ReactNode {
  const { data: results } = useQuery(trpc.agentTypes.versionResults.queryOptions());
  if (!results?.length) return null;
  const headings = [
    t("Agent type"),
    t("Version"),
    t("Sessions"),
    t("Turns per session"),
    t("Cost per session"),
    t("Last turn failed"),
  ];
  return (
    <SettingsSection title={t("Versions compared")}>
      <table className="w-full text-left tabular-nums [&_td]:border-t [&_td]:py-1.5">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} className="pb-1.5 font-medium text-muted text-xs">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {results.map(({ agentType, version, sessions, turns, costUsd, failed }) => (
            <tr key={`${agentType} ${version}`}>
              <td>{agentType}</td>
              <td>{version}</td>
              <td>{sessions}</td>
              <td>{(turns / sessions).toFixed(1)}</td>
              <td>${(costUsd / sessions).toFixed(3)}</td>
              <td>{failed}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </SettingsSection>
  );
}
