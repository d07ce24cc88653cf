import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Unanswered } from "@/components/ui/states";
import { DEFINITION_DEFAULTS, type Definition } from "@/lib/agent-types/definitions";
import { ConfigProblem, EntryRow, ReloadButton } from "./entry-list";
import { GroupsSection } from "./groups-section";
import { useOverview } from "./overview";
import { TypeDialog } from "./type-dialog";

function toolsFact({ tools, disallowed_tools }: Definition): string {
  if (tools === null) return t("Reports only");
  if (tools[0] !== "*") return t("Tools: {count}", { count: tools.length });
  return disallowed_tools?.length ? t("All tools but {count}", { count: disallowed_tools.length }) : t("All tools");
}

export function AgentTypesSettings(): ReactNode {
  const { data: overview, error } = useOverview();
  if (error || !overview) return <Unanswered error={error} />;
  const edit = (initial: Definition, original?: string): Promise<void> =>
    showDialog((close) => <TypeDialog overview={overview} initial={initial} original={original} onClose={close} />);
  return (
    <>
      <SettingsSection
        title={t("Agent types")}
        description={t("A type sets a session's prompt, tools and model. Changes apply to new sessions.")}
        action={
          <Button
            size="sm"
            icon={Plus}
            onClick={() => edit({ ...DEFINITION_DEFAULTS, prompt_template: "main", tools: ["*"] })}
          >
            {t("New agent type")}
          </Button>
        }
      >
        <ConfigProblem problem={overview.problem} />
        <ul aria-label={t("Agent types")} className="divide-y rounded-lg border">
          {overview.types.map(({ definition, ...entry }) => (
            <EntryRow
              key={entry.name}
              kind="types"
              entry={entry}
              description={definition.description}
              facts={[toolsFact(definition), definition.backend, definition.model]}
              onEdit={() => edit(definition, entry.name)}
              onCopy={() => edit(definition)}
            />
          ))}
        </ul>
        <div>
          <ReloadButton />
        </div>
      </SettingsSection>
      <GroupsSection groups={overview.groups} />
    </>
  );
}
