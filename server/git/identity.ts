import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";

/** In a team, a runner whose commits are this person's: the workspace's git configuration is shared by everyone. */
export function committingAs({ team }: Deps<"team">, personId: string, runner: Runner): Runner {
  if (!team) return runner;
  const { name, email } = team.roster.get(personId);
  const identity = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  return { ...runner, exec: (options) => runner.exec({ ...options, env: { ...options.env, ...identity } }) };
}
