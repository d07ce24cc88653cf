import { t } from "@/components/i18n";
import { addDays, monthStart } from "@/lib/days";
import type { Period } from "@/lib/usage/inputs";

const lastDays =
  (count: number) =>
  (today: string): Period => ({ from: addDays(today, 1 - count), to: today });

export const PERIODS = {
  month: {
    label: t("This month"),
    of: (today: string): Period => ({ from: monthStart(today), to: addDays(monthStart(today, 1), -1) }),
  },
  lastMonth: {
    label: t("Last month"),
    of: (today: string): Period => ({ from: monthStart(today, -1), to: addDays(monthStart(today), -1) }),
  },
  week: { label: t("Last 7 days"), of: lastDays(7) },
  days30: { label: t("Last 30 days"), of: lastDays(30) },
  days90: { label: t("Last 90 days"), of: lastDays(90) },
  year: { label: t("Last 365 days"), of: lastDays(365) },
};
