import type { Runner } from "@/server/runner/types";
import type { Profile } from "./profiles/types";

/** Those of the agents' own configuration files that a workspace has. A link that leaves the workspace counts. */
export async function configPathsIn(runner: Runner, profiles: Profile[]): Promise<string[]> {
  const paths = [...new Set(profiles.flatMap((profile) => profile.projectConfig?.paths ?? []))];
  const exists = await Promise.all(paths.map((path) => runner.files.stat(path).then(Boolean, () => true)));
  return paths.filter((_, index) => exists[index]);
}
