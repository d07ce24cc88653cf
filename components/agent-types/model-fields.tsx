import type { ReactNode } from "react";
import { useBackends } from "@/components/api/backends";
import { t } from "@/components/i18n";
import { Field, Input, Select } from "@/components/ui/fields";
import type { Definition } from "@/lib/agent-types/definitions";

type Params = NonNullable<Definition["model_params"]>;

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const NUMBERS = [
  ["temperature", t("Temperature")],
  ["top_p", t("Top p")],
  ["thinking_budget", t("Thinking budget, tokens")],
  ["stream_timeout", t("Stream timeout, seconds")],
] as const;

export function ModelFields({
  value,
  onChange,
}: {
  value: Definition;
  onChange(change: Partial<Definition>): void;
}): ReactNode {
  const backends = useBackends()?.backends ?? [];
  const params = value.model_params ?? {};
  function setParam<Key extends keyof Params>(key: Key, next: Params[Key]): void {
    const set = Object.entries({ ...params, [key]: next }).filter(([, given]) => given !== undefined);
    onChange({ model_params: set.length > 0 ? Object.fromEntries(set) : null });
  }
  const numberOf = (text: string): number | undefined => (text === "" ? undefined : Number(text));
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-3">
      <Field label={t("Agent")}>
        <Select value={value.backend ?? ""} onChange={(event) => onChange({ backend: event.target.value || null })}>
          <option value="">{t("The session's")}</option>
          {backends.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t("Model")}>
        <Input
          list="agent-type-models"
          placeholder={t("The session's")}
          value={value.model ?? ""}
          onChange={(event) => onChange({ model: event.target.value.trim() || null })}
        />
      </Field>
      <datalist id="agent-type-models">
        {backends[0]?.models.map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <Field label={t("Most tool rounds in a turn")}>
        <Input
          type="number"
          min={1}
          placeholder={t("Default")}
          value={value.max_turns ?? ""}
          onChange={(event) => onChange({ max_turns: numberOf(event.target.value) ?? null })}
        />
      </Field>
      <Field label={t("Thinking")}>
        <Select
          value={String(params.thinking_enabled ?? "")}
          onChange={({ target }) => setParam("thinking_enabled", target.value ? target.value === "true" : undefined)}
        >
          <option value="">{t("Default")}</option>
          <option value="true">{t("On")}</option>
          <option value="false">{t("Off")}</option>
        </Select>
      </Field>
      <Field label={t("Reasoning effort")}>
        <Select
          value={params.reasoning_effort ?? ""}
          onChange={({ target }) =>
            setParam("reasoning_effort", (target.value || undefined) as Params["reasoning_effort"])
          }
        >
          <option value="">{t("Default")}</option>
          {EFFORTS.map((effort) => (
            <option key={effort}>{effort}</option>
          ))}
        </Select>
      </Field>
      {NUMBERS.map(([key, label]) => (
        <Field key={key} label={label}>
          <Input
            type="number"
            step="any"
            min={0}
            placeholder={t("Default")}
            value={params[key] ?? ""}
            onChange={(event) => setParam(key, numberOf(event.target.value))}
          />
        </Field>
      ))}
    </div>
  );
}
