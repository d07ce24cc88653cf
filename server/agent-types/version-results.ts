import type { SessionHead, SessionSummary } from "@/lib/session/types";
import type { Database } from "@/server/store/database";

export interface VersionResult {
  agentType: string;
  version: string;
  sessions: number;
  turns: number;
  costUsd: number;
  /** Sessions whose last turn failed. */
  failed: number;
}

/** Totals of the sessions that ran on each version of a prompt. */
export async function versionResults(db: Database): Promise<VersionResult[]> {
  const results = new Map<string, VersionResult>();
  for (const row of await db.selectFrom("sessions").select(["head", "summary"]).execute()) {
    const { config, turnCount, costUsd }: SessionHead = JSON.parse(row.head);
    const { status }: SessionSummary = JSON.parse(row.summary);
    const { agentType = "", promptVersion: version } = config;
    if (!version) continue;
    const key = `${agentType} ${version}`;
    const sum = results.get(key) ?? { agentType, version, sessions: 0, turns: 0, costUsd: 0, failed: 0 };
    sum.sessions++;
    sum.turns += turnCount;
    sum.costUsd += costUsd ?? 0;
    sum.failed += Number(status === "failed");
    results.set(key, sum);
  }
  return [...results.values()];
}
