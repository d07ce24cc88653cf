import { startPostgres } from "@/test/support/postgres";
import type { Run } from "../run";
import { agentMemory } from "./agents";
import { loadServer } from "./load";
import { report } from "./report";

/** Prints the figures of docs/sizing.md. It starts servers of its own, and takes only the model from the run. */
export async function capacity({ site: { modelUrl } }: Pick<Run, "site">): Promise<void> {
  console.error("  On SQLite");
  const SQLite = await loadServer(modelUrl);
  console.error("  On PostgreSQL");
  const postgres = await startPostgres({ fsync: true });
  const PostgreSQL = await loadServer(modelUrl, { url: postgres.url, pid: postgres.pid() }).finally(postgres.stop);
  console.error("  Hosted agents");
  console.log(report({ SQLite, PostgreSQL }, await agentMemory()));
}
