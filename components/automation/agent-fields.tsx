import type { ReactNode } from "react";
import { useOverview } from "@/components/agent-types/overview";
import { ModeSelect } from "@/components/composer/modes";
import { t } from "@/components/i18n";
import { Field, Select } from "@/components/ui/fields";
import type { Mode } from "@/lib/session/inputs";

interface AgentChoice {
  agent_type: string;
  mode: Mode;
}

export function AgentFields({
  value,
  onChange,
}: {
  value: AgentChoice;
  onChange(change: Partial<AgentChoice>): void;
}): ReactNode {
  const types = useOverview().data?.types.map(({ name }) => name) ?? [value.agent_type];
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field label={t("Agent type")}>
        <Select value={value.agent_type} onChange={(event) => onChange({ agent_type: event.target.value })}>
          {types.map((name) => name !== "compressor" && <option key={name}>{name}</option>)}
        </Select>
      </Field>
      <Field label={t("Mode")}>
        <ModeSelect value={value.mode} onChange={(mode) => onChange({ mode })} />
      </Field>
    </div>
  );
}
