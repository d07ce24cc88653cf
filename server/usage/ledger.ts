import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { addDays, dayOf, daysIn } from "@/lib/days";
import type { Period } from "@/lib/usage/inputs";
import type { Deps } from "@/server/services";
import type { Charge, Spender, Totals } from "./types";

const MAX_MODEL_CHARS = 200;
/** Far above any turn. An agent's own figures are not trusted to stay in range. */
const MAX_AMOUNT = 1e12;
/** A query holds up the whole server, so a long period is read this many days at a time. */
const DAYS_AT_ONCE = 7;

export type Dimension = "day" | "person_id" | "workspace_id" | "model";

/** The stored sums. Every read waits for the charges that were made before it. */
export class Ledger {
  #written: Promise<void> = Promise.resolve();

  constructor(private readonly deps: Deps<"db" | "log" | "lifetime">) {
    deps.lifetime.onClose(() => this.#written);
  }

  /** Never rejects. `charge` may wait for a price. */
  record(spender: Spender, charge: () => Charge | Promise<Charge>): Promise<void> {
    const day = dayOf(Date.now());
    this.#written = this.#written
      .then(async () => this.#add(day, spender, await charge()))
      .catch((error: unknown) => this.deps.log.error({ err: error }, "Could not record a model call"));
    return this.#written;
  }

  async sums(by: Dimension, { from, to }: Period, personId: string | null): Promise<(Totals & { id: string })[]> {
    await this.#written;
    const sums = new Map<string, Totals & { id: string }>();
    for (let done = 0; done < daysIn({ from, to }); done += DAYS_AT_ONCE) {
      const last = Math.min(done + DAYS_AT_ONCE, daysIn({ from, to })) - 1;
      const part = { from: addDays(from, done), to: addDays(from, last) };
      for (const { id, ...totals } of await this.#sumsAtOnce(by, part, personId)) {
        const earlier = sums.get(id);
        for (const field of Object.keys(totals) as (keyof Totals)[]) totals[field] += earlier?.[field] ?? 0;
        sums.set(id, { id, ...totals });
      }
      await setImmediate();
    }
    return [...sums.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  #sumsAtOnce(by: Dimension, { from, to }: Period, personId: string | null): Promise<(Totals & { id: string })[]> {
    return this.deps.db
      .selectFrom("usage_days")
      .where("day", ">=", from)
      .where("day", "<=", to)
      .$if(personId !== null, (query) => query.where("person_id", "=", personId))
      .select(({ fn, ref }) => [
        ref(by).as("id"),
        fn.sum<number>("calls").as("calls"),
        fn.sum<number>("input_tokens").as("inputTokens"),
        fn.sum<number>("output_tokens").as("outputTokens"),
        fn.sum<number>("cost_usd").as("costUsd"),
        sql<number>`sum(case when payer = 'own' then cost_usd else 0 end)`.as("ownUsd"),
        fn.sum<number>("unpriced_tokens").as("unpricedTokens"),
      ])
      .groupBy(by)
      .execute();
  }

  /** What the team has paid since a day, with unpriced tokens at `usdPerToken`. */
  async teamSpending(since: string, usdPerToken: number): Promise<(Spender & { usd: number })[]> {
    await this.#written;
    return this.deps.db
      .selectFrom("usage_days")
      .where("day", ">=", since)
      .where("payer", "=", "team")
      .select([
        "person_id as personId",
        "workspace_id as workspaceId",
        sql<number>`sum(cost_usd + unpriced_tokens * ${usdPerToken})`.as("usd"),
      ])
      .groupBy(["person_id", "workspace_id"])
      .execute();
  }

  async #add(day: string, { personId, workspaceId }: Spender, charge: Charge): Promise<void> {
    const [input, output] = [inRange(charge.inputTokens), inRange(charge.outputTokens)];
    const model = charge.model.slice(0, MAX_MODEL_CHARS);
    const key = { day, person_id: personId, workspace_id: workspaceId, model, payer: charge.payer };
    const amounts = {
      calls: 1,
      input_tokens: input,
      output_tokens: output,
      cost_usd: inRange(charge.costUsd ?? 0),
      unpriced_tokens: charge.costUsd === null ? input + output : 0,
    };
    const sums = Object.entries(amounts).map(([name, amount]) => [
      name,
      sql`${sql.ref(`usage_days.${name}`)} + ${amount}`,
    ]);
    await this.deps.db
      .insertInto("usage_days")
      .values({ ...key, ...amounts })
      .onConflict((conflict) =>
        conflict.columns(["day", "person_id", "workspace_id", "model", "payer"]).doUpdateSet(Object.fromEntries(sums)),
      )
      .execute();
  }
}

function inRange(amount: number): number {
  return amount > 0 ? Math.min(amount, MAX_AMOUNT) : 0;
}
