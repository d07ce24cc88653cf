import type { Author } from "@/lib/session/types";
import type { Period } from "@/lib/usage/inputs";
import type { Deps } from "@/server/services";
import type { Dimension, Ledger } from "./ledger";
import type { Share, Totals, UsageReport } from "./types";

/** A share's name is empty when its person has no account, as after removal or for a guest. */
export async function makeReport(
  { db }: Deps<"db">,
  ledger: Ledger,
  { period, personId, people }: { period: Period; personId: string | null; people: Author[] },
): Promise<UsageReport> {
  async function shares(by: Dimension, named?: { id: string; name: string }[]): Promise<Share[]> {
    const names = named && new Map(named.map(({ id, name }) => [id, name]));
    const sums = await ledger.sums(by, period, personId);
    return sums.map((sum) => ({ ...sum, name: names ? (names.get(sum.id) ?? "") : sum.id }));
  }
  const ranked = (list: Share[]): Share[] => list.sort((a, b) => b.costUsd - a.costUsd || b.calls - a.calls);

  const days = await shares("day");
  const sum = (field: keyof Totals): number => days.reduce((total, day) => total + day[field], 0);
  // From the table, which still has the workspaces that were closed.
  const workspaces = await db.selectFrom("workspaces").select(["id", "name"]).execute();
  return {
    total: {
      calls: sum("calls"),
      inputTokens: sum("inputTokens"),
      outputTokens: sum("outputTokens"),
      costUsd: sum("costUsd"),
      ownUsd: sum("ownUsd"),
      unpricedTokens: sum("unpricedTokens"),
    },
    days,
    people: ranked(await shares("person_id", people)),
    workspaces: ranked(await shares("workspace_id", workspaces)),
    models: ranked(await shares("model")),
  };
}
