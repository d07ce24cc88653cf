import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { type ReactNode, useState } from "react";
import { boot, can } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Select } from "@/components/ui/fields";
import { formatCost, formatCount } from "@/components/ui/format";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, EmptyState, Unanswered } from "@/components/ui/states";
import { dayOf } from "@/lib/days";
import type { Period } from "@/lib/usage/inputs";
import type { Totals } from "@/server/usage/types";
import { AllBudgets, MyBudgets } from "./budgets";
import { DayChart } from "./day-chart";
import { MEASURES, type Measure } from "./measures";
import { PERIODS } from "./periods";
import { ShareChart } from "./share-chart";

export function UsageSettings(): ReactNode {
  const [period, setPeriod] = useState<keyof typeof PERIODS>("month");
  const [measure, setMeasure] = useState<keyof typeof MEASURES>("cost");
  return (
    <>
      <SettingsSection
        title={can("admin") ? t("Usage") : t("Your usage")}
        description={t("Costs are estimates from list prices. Days are in UTC.")}
      >
        <div className="grid max-w-xs grid-cols-[3fr_2fr] gap-2">
          <Choice label={t("Period")} options={PERIODS} value={period} onChange={setPeriod} />
          <Choice label={t("Measure")} options={MEASURES} value={measure} onChange={setMeasure} />
        </div>
        <Report period={PERIODS[period].of(dayOf(Date.now()))} measure={MEASURES[measure]} />
      </SettingsSection>
      {can("admin") ? <AllBudgets /> : <MyBudgets />}
    </>
  );
}

interface ChoiceProps<Key extends string> {
  label: string;
  options: Record<Key, { label: string }>;
  value: Key;
  onChange(value: NoInfer<Key>): void;
}

function Choice<Key extends string>({ label, options, value, onChange }: ChoiceProps<Key>): ReactNode {
  return (
    <Select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Key)}>
      {Object.entries<{ label: string }>(options).map(([key, option]) => (
        <option key={key} value={key}>
          {option.label}
        </option>
      ))}
    </Select>
  );
}

function Report({ period, measure }: { period: Period; measure: Measure }): ReactNode {
  const { data, error } = useQuery(trpc.usage.report.queryOptions(period, { refetchOnMount: "always" }));
  if (error || !data) return <Unanswered error={error} />;
  if (data.total.calls === 0) {
    return (
      <div className="rounded-lg border py-4">
        <EmptyState
          icon={ChartColumn}
          title={t("No usage in this period")}
          description={t("Tokens and costs appear here once an agent has called a model.")}
        />
      </div>
    );
  }
  return (
    <>
      <Figures total={data.total} />
      <DayChart period={period} days={data.days} measure={measure} />
      <div className="flex flex-wrap gap-3">
        {boot.team && can("admin") && <ShareChart title={t("By person")} shares={data.people} measure={measure} />}
        <ShareChart title={t("By workspace")} shares={data.workspaces} measure={measure} />
        <ShareChart title={t("By model")} shares={data.models} measure={measure} />
      </div>
      {data.total.unpricedTokens > 0 && (
        <Callout tone="warning">
          {t("{count} tokens have no known price, and are not part of the cost.", {
            count: formatCount(data.total.unpricedTokens),
          })}
        </Callout>
      )}
    </>
  );
}

function Figures({ total }: { total: Totals }): ReactNode {
  const own = total.ownUsd > 0 && t("{cost} on own keys", { cost: formatCost(total.ownUsd) });
  const figures = [
    { label: t("Cost"), value: formatCost(total.costUsd), note: own },
    { label: t("Input tokens"), value: formatCount(total.inputTokens) },
    { label: t("Output tokens"), value: formatCount(total.outputTokens) },
    { label: t("Model calls"), value: formatCount(total.calls) },
  ];
  return (
    <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
      {figures.map(({ label, value, note }) => (
        <div key={label} className="rounded-lg border bg-panel px-3 py-2">
          <dt className="text-muted text-xs">{label}</dt>
          <dd className="font-semibold text-lg tabular-nums">{value}</dd>
          {note && <dd className="text-[11px] text-muted">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
