import { z } from "zod";
import { daysIn } from "@/lib/days";

const MAX_PERIOD_DAYS = 366;
const MAX_BUDGET_USD = 1e9;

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
