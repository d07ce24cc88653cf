import { AppError } from "@/lib/errors";
import { localUrl } from "@/server/local-url";
import type { Deps } from "@/server/services";
import { Accounts } from "./accounts";
import { Budgets } from "./budgets";
import { Ledger } from "./ledger";
import { Meter } from "./meter";
import { makeReport } from "./report";
import type { Spender, Usage } from "./types";

/** Where hosted agents reach their providers, below the server's base path. */
export const MODEL_PROXY_PATH = "api/model-proxy";

type Needs = Deps<"config" | "log" | "lifetime" | "db" | "settings" | "workspaces" | "providers">;

export function createUsage(deps: Needs): Usage {
  const { config, workspaces, providers } = deps;
  const ledger = new Ledger(deps);
  const budgets = new Budgets(deps, ledger);
  const accounts = new Accounts();

  /** A worktree spends as the workspace that it came from. */
  function billed({ personId, workspaceId }: Spender): Spender {
    return { personId, workspaceId: workspaces.get(workspaceId).parentId ?? workspaceId };
  }
  const meterFor = (spender: Spender): Meter => new Meter({ providers, ledger, budgets }, billed(spender));

  return {
    metered: (model, spender) => meterFor(spender).wrap(model),
    openAccount: (spender, lookups) =>
      accounts.open(meterFor(spender), lookups, config.team ? localUrl(config) + MODEL_PROXY_PATH : null),
    proxy: async (request, response) => (await import("./proxy")).serve(accounts, deps.log, request, response),
    report: (period, personId, people) => makeReport(deps, ledger, { period, personId, people }),
    budgets: (spender) => budgets.states(spender && billed(spender)),
    async setBudget(target, usd) {
      if (usd !== null && target.scope === "workspace" && workspaces.get(target.id).parentId) {
        throw new AppError("bad_request", "A worktree spends from the budget of its workspace. Set it there.");
      }
      await budgets.set(target, usd);
    },
    assumedPrice: budgets.assumedPrice,
  };
}
