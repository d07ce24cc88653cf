import { AppError } from "@/lib/errors";
import { type Gate, keyIn } from "@/server/auth/gate";
import type { Deps } from "@/server/services";

/**
 * While the database is away, a script is told so in place of being kept waiting, and so is anyone whose sign-in would
 * have to be looked up. Open sockets stay, and a browser on a one-person server still gets its files and terminals.
 */
export function refusingInOutage(gate: Gate, { store, team }: Deps<"store" | "team">): Gate {
  return {
    ...gate,
    async identify(headers, query) {
      if (!store.isReachable() && (team || keyIn(headers)))
        throw new AppError("unavailable", "The server cannot reach its database. Try again in a moment.");
      return gate.identify(headers, query);
    },
  };
}
