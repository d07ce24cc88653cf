import type { ReactNode } from "react";
import { useOverview } from "@/components/agent-types/overview";
import { MODES } from "@/components/composer/pickers";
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
        <Select value={value.mode} onChange={(event) => onChange({ mode: event.target.value as Mode })}>
          {Object.entries(MODES).map(([id, { label }]) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
    </div>
  );
}
