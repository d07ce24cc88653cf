import { posix } from "node:path";
import { isStagingName } from "@/server/runner/staging";
import type { Runner } from "@/server/runner/types";

const MAX_WATCHED = 100;

/**
 * Notes the state of the ignored files nearest the root, such as `.env`, whose content is never stored. The result
 * names those that have since changed or gone. Of a folder, only its removal is noticed.
 */
export async function watchIgnored(runner: Runner, ignored: string[]): Promise<() => Promise<string[]>> {
  const depth = (path: string): number => path.slice(0, -1).split("/").length;
  // A save or an upload that is under way renames its staging file, whatever the turn does.
  const lasting = ignored.filter((path) => !isStagingName(posix.basename(path)));
  const paths = lasting.toSorted((a, b) => depth(a) - depth(b)).slice(0, MAX_WATCHED);
  const stamps = (): Promise<(string | null)[]> =>
    Promise.all(
      paths.map(async (path) => {
        const stat = await runner.files.stat(path.replace(/\/$/, "")).catch(() => null);
        return stat && (stat.kind === "folder" ? "folder" : `${stat.size}@${stat.modifiedAt}`);
      }),
    );
  const before = await stamps();
  return async () => {
    const after = await stamps();
    return paths.filter((_, index) => before[index] !== after[index]);
  };
}
