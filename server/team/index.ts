import { AppError } from "@/lib/errors";
import type { Team, TeamDeps } from "./team";

export type { Team };

/** Null on a one-person server, which loads none of the team's code. */
export async function createTeam(deps: TeamDeps): Promise<Team | null> {
  if (deps.config.team) return (await import("./team")).openTeam(deps);
  if (await deps.db.selectFrom("auth_users").select("id").limit(1).executeTakeFirst()) {
    throw new AppError(
      "forbidden",
      `${deps.config.dataDir} belongs to a team, and one token would open everyone's work. Start the server with --team, or pass another --data-dir.`,
    );
  }
  return null;
}
