import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Checkbox, Field, Select } from "@/components/ui/fields";
import type { Definition } from "@/lib/agent-types/definitions";

type Tools = Pick<Definition, "tools" | "disallowed_tools">;

/** Under "all", an unticked tool is disallowed, so that tools added later are included. */
export function ToolPicker({
  value: { tools, disallowed_tools },
  onChange,
}: {
  value: Tools;
  onChange(next: Tools): void;
}): ReactNode {
  const { data: known = [] } = useQuery(trpc.agentTypes.tools.queryOptions());
  const disallowed = disallowed_tools ?? [];
  const scope = tools === null ? "communication" : tools[0] === "*" ? "all" : "listed";
  const names = [
    ...new Set([...known.map(({ name }) => name), ...(scope === "listed" ? (tools ?? []) : []), ...disallowed]),
  ];
  const isOn = (name: string): boolean =>
    !disallowed.includes(name) && (scope === "all" || (tools?.includes(name) ?? false));

  function toggle(name: string, on: boolean): void {
    const others = disallowed.filter((other) => other !== name);
    if (scope === "all") onChange({ tools, disallowed_tools: on ? others : [...others, name] });
    else onChange({ tools: names.filter((other) => (other === name ? on : isOn(other))), disallowed_tools: null });
  }

  function rescope(next: string): void {
    onChange({ tools: next === "all" ? ["*"] : next === "listed" ? names.filter(isOn) : null, disallowed_tools: null });
  }

  return (
    <div className="grid gap-3">
      <Field label={t("Tools")}>
        <Select value={scope} onChange={(event) => rescope(event.target.value)}>
          <option value="all">{t("All tools, MCP included, but those unticked")}</option>
          <option value="listed">{t("Only those ticked")}</option>
          <option value="communication">{t("Only reporting back to other agents")}</option>
        </Select>
      </Field>
      {scope !== "communication" && (
        <div className="grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-x-3 gap-y-2 rounded-lg border p-3 font-mono text-xs">
          {names.map((name) => (
            <Checkbox
              key={name}
              label={<span title={known.find((tool) => tool.name === name)?.description}>{name}</span>}
              checked={isOn(name)}
              onChange={(event) => toggle(name, event.target.checked)}
            />
          ))}
        </div>
      )}
    </div>
  );
}
