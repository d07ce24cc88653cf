import { z } from "zod";

const DAY_MS = 24 * 60 * 60_000;
const MAX_PERIOD_DAYS = 366;
const MAX_BUDGET_USD = 1e9;

/** The UTC day of a moment, as `2027-01-31`. */
export function dayOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

export function addDays(day: string, count: number): string {
  return dayOf(Date.parse(day) + count * DAY_MS);
}

/** The first day of the month that lies `offset` months from the day's own. */
export function monthStart(day: string, offset = 0): string {
  const date = new Date(day);
  return dayOf(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + offset));
}

export function daysIn({ from, to }: { from: string; to: string }): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

/** UTC days, both included. */
export const periodSchema = z
  .object({ from: z.iso.date(), to: z.iso.date() })
  .refine((period) => !(daysIn(period) < 1), "The period ends before it starts.")
  .refine((period) => !(daysIn(period) > MAX_PERIOD_DAYS), `A period holds at most ${MAX_PERIOD_DAYS} days.`);
export type Period = z.infer<typeof periodSchema>;

export const usdSchema = z.number().min(0).max(MAX_BUDGET_USD);

/** `everyone` is the budget of each person who has none of their own. */
export const budgetTargetSchema = z.discriminatedUnion("scope", [
  z.object({ scope: z.enum(["team", "everyone"]) }),
  z.object({ scope: z.enum(["person", "workspace"]), id: z.string().min(1) }),
]);
export type BudgetTarget = z.infer<typeof budgetTargetSchema>;

export function keyOf(target: BudgetTarget): string {
  return "id" in target ? `${target.scope}:${target.id}` : target.scope;
}
