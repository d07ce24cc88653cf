import type { CreateTableBuilder, Migration } from "kysely";

export interface UsageTables {
  /** Sums for one UTC day. No row refers to a session, so undoing or deleting one changes nothing here. */
  usage_days: {
    day: string;
    person_id: string;
    workspace_id: string;
    model: string;
    payer: "team" | "own";
    calls: number;
    input_tokens: number;
    output_tokens: number;
    cost_usd: number;
    /** The tokens of the calls that have no price, and so no part in `cost_usd`. */
    unpriced_tokens: number;
  };
}

export const usageMigration: Migration = {
  async up(db) {
    const key = ["day", "person_id", "workspace_id", "model", "payer"];
    let table: CreateTableBuilder<string, string> = db.schema.createTable("usage_days");
    for (const name of key) table = table.addColumn(name, "text", (c) => c.notNull());
    for (const name of ["calls", "input_tokens", "output_tokens", "cost_usd", "unpriced_tokens"]) {
      table = table.addColumn(name, "double precision", (c) => c.notNull());
    }
    await table.addPrimaryKeyConstraint("usage_days_key", key).execute();
  },
};
