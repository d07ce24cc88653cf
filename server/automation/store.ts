import type { Automation, Run } from "@/lib/automation/types";
import type { Database } from "@/server/store/database";

export const KEPT_RUNS = 100;

export class AutomationStore {
  constructor(private readonly db: Database) {}

  async automations(): Promise<Automation[]> {
    const rows = await this.db.selectFrom("automations").select("automation").orderBy("added_at").execute();
    return rows.map((row) => JSON.parse(row.automation));
  }

  /** With `run`, both are stored or neither, so that a kill cannot start one occasion of a schedule twice. */
  save(saved: Automation, run?: Run): Promise<void> {
    const automation = JSON.stringify(saved);
    return this.db.transaction().execute(async (trx) => {
      await trx
        .insertInto("automations")
        .values({ id: saved.id, workspace_id: saved.workspaceId, automation, added_at: Date.now() })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ automation }))
        .execute();
      if (!run) return;
      await trx
        .insertInto("automation_runs")
        .values({
          id: run.id,
          automation_id: saved.id,
          started_at: run.startedAt,
          status: run.status,
          run: JSON.stringify(run),
        })
        .execute();
      const newest = trx
        .selectFrom("automation_runs")
        .select("id")
        .where("automation_id", "=", saved.id)
        .orderBy("started_at", "desc")
        .limit(KEPT_RUNS);
      await trx
        .deleteFrom("automation_runs")
        .where("automation_id", "=", saved.id)
        .where("status", "!=", "running")
        .where("id", "not in", newest)
        .execute();
    });
  }

  async remove(id: string): Promise<void> {
    await this.db.deleteFrom("automations").where("id", "=", id).execute();
  }

  async updateRun(run: Run): Promise<void> {
    await this.db
      .updateTable("automation_runs")
      .set({ status: run.status, run: JSON.stringify(run) })
      .where("id", "=", run.id)
      .execute();
  }

  /** Newest first. */
  async runs(
    column: "id" | "automation_id" | "status",
    value: string,
    limit = Number.MAX_SAFE_INTEGER,
  ): Promise<Run[]> {
    const rows = await this.db
      .selectFrom("automation_runs")
      .select("run")
      .where(column, "=", value)
      .orderBy("started_at", "desc")
      .limit(limit)
      .execute();
    return rows.map((row) => JSON.parse(row.run));
  }
}
