import type { Limits } from "./limits";
import type { Records, TurnRecord } from "./records";
import type { ShadowGit } from "./shadow-git";
import { blobIdsOf } from "./versions";

const MAX_LOOSE_OBJECTS = 1_000;
const MAX_LOOSE_KIB = 32 * 1024;

const EXPIRED = "This turn's checkpoint was dropped to save space, so its file changes cannot be undone.";

/** Whether enough has been written since the last tidying, which leaves one pack and nothing loose. */
export async function isUntidy(git: ShadowGit): Promise<boolean> {
  const report = await git.line(["count-objects", "-v"]);
  const count = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, "m").exec(report)?.[1]);
  return count("count") > MAX_LOOSE_OBJECTS || count("size") > MAX_LOOSE_KIB || count("packs") > 1;
}

/** Keeps the versions that the newest turns need, up to the limit. Whole snapshots of past turns are not needed. */
export async function tidy(
  { git, records, workspaceId, limits }: { git: ShadowGit; records: Records; workspaceId: string; limits: Limits },
  signal: AbortSignal,
): Promise<void> {
  const turns = await records.list(workspaceId);
  const sizes = await git.sizes([...new Set(turns.flatMap(({ record }) => blobsOf(record)))], "objectsize:disk");
  const kept = new Set<string>();
  let bytes = 0;
  for (const { turn, record } of turns.toReversed()) {
    const fresh = [...new Set(blobsOf(record))].filter((id) => sizes.has(id) && !kept.has(id));
    bytes += fresh.reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
    if (bytes <= limits.historyBytes) for (const id of fresh) kept.add(id);
    else if (record.files.length > 0)
      await records.update(turn, { files: [], gap: EXPIRED, undone: record.undone && [] });
  }
  await git.keepOnly({ blobs: [...kept], trees: turns.flatMap(({ record }) => record.start?.tree ?? []) }, signal);
}

function blobsOf({ files, undone }: TurnRecord): string[] {
  return blobIdsOf([...files.flatMap(({ spans }) => spans), ...(undone ?? [])]);
}
