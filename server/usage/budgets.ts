import { z } from "zod";
import { dayOf, monthStart } from "@/lib/days";
import { AgentError } from "@/lib/errors";
import { type BudgetTarget, budgetTargetSchema, keyOf, usdSchema } from "@/lib/usage/inputs";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import type { Ledger } from "./ledger";
import type { Budget, BudgetState, Spender } from "./types";

const MILLION = 1_000_000;
/** About what input to a large model costs, so that a budget also holds for models that the price list lacks. */
const ASSUMED_USD_PER_MILLION = 5;

/** Monthly limits on what the team's providers are paid. */
export class Budgets {
  readonly assumedPrice: Setting<number>;
  readonly #stored: Setting<Budget[]>;

  constructor(
    private readonly deps: Deps<"config" | "settings">,
    private readonly ledger: Ledger,
  ) {
    const schema = z.array(z.object({ target: budgetTargetSchema, usd: usdSchema }));
    this.#stored = deps.settings.define("usage.budgets", schema, []);
    this.assumedPrice = deps.settings.define("usage.assumedPrice", usdSchema, ASSUMED_USD_PER_MILLION);
  }

  set(target: BudgetTarget, usd: number | null): Promise<void> {
    const others = this.#stored.get().filter((budget) => keyOf(budget.target) !== keyOf(target));
    return this.#stored.set(usd === null ? others : [...others, { target, usd }]);
  }

  /** Every budget, or those that bind one spender. */
  async states(spender: Spender | null): Promise<BudgetState[]> {
    const budgets = spender ? this.#binding(spender) : this.#stored.get();
    if (budgets.length === 0) return [];
    const rows = await this.ledger.teamSpending(monthStart(dayOf(Date.now())), this.assumedPrice.get() / MILLION);
    const spent = new Map<string, number>();
    for (const { personId, workspaceId, usd } of rows) {
      for (const key of ["team", `person:${personId}`, `workspace:${workspaceId}`]) {
        spent.set(key, (spent.get(key) ?? 0) + usd);
      }
    }
    const named = new Set(budgets.map(({ target }) => keyOf(target)));
    const unnamed = [...spent].filter(([key]) => key.startsWith("person:") && !named.has(key));
    spent.set("everyone", Math.max(0, ...unnamed.map(([, usd]) => usd)));
    return budgets
      .map((budget) => ({ ...budget, spentUsd: spent.get(keyOf(budget.target)) ?? 0 }))
      .sort((a, b) => keyOf(a.target).localeCompare(keyOf(b.target)));
  }

  /** Why the team pays for no more of this spender's calls, or null if it does. */
  async refusal(spender: Spender): Promise<AgentError | null> {
    const spent = (await this.states(spender)).find(({ usd, spentUsd }) => spentUsd >= usd);
    if (!spent) return null;
    const { team } = this.deps.config;
    const whose = {
      team: team ? "The team's" : "The",
      everyone: "The sender's",
      person: "The sender's",
      workspace: "This workspace's",
    }[spent.target.scope];
    const amount = spent.usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });
    const cure = team
      ? "ask an admin to raise it in Settings → Usage, or add your own key in Settings → Your keys"
      : "raise it in Settings → Usage";
    return new AgentError({
      kind: "budget",
      message: `${whose} monthly budget of ${amount} is spent.`,
      advice: `The conversation and the files are kept. The budget renews on ${monthStart(dayOf(Date.now()), 1)} (UTC). To go on sooner, ${cure}.`,
    });
  }

  #binding({ personId, workspaceId }: Spender): Budget[] {
    const stored = new Map(this.#stored.get().map((budget) => [keyOf(budget.target), budget]));
    const personal = stored.get(`person:${personId}`) ?? stored.get("everyone");
    return [
      stored.get("team"),
      personal && { usd: personal.usd, target: { scope: "person" as const, id: personId } },
      stored.get(`workspace:${workspaceId}`),
    ].filter((budget) => budget !== undefined);
  }
}
