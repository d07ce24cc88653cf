import { t } from "@/components/i18n";
import { formatCost, formatCount } from "@/components/ui/format";
import type { Totals } from "@/server/usage/types";

/** What the charts can show. */
export interface Measure {
  label: string;
  of(totals: Totals): number;
  format(value: number): string;
}

export const MEASURES = {
  cost: { label: t("Cost"), of: ({ costUsd }) => costUsd, format: formatCost },
  tokens: {
    label: t("Tokens"),
    of: ({ inputTokens, outputTokens }) => inputTokens + outputTokens,
    format: formatCount,
  },
} satisfies Record<string, Measure>;
