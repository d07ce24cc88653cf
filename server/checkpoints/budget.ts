import { foldersAbove } from "@/lib/git/paths";

/**
 * Chooses folders to leave out so that the files weigh at least `excess` less, giving up as little else as it can.
 * The root, `""`, is chosen only when the files directly in it are the trouble.
 */
export function foldersToDrop(files: { path: string; weight: number }[], excess: number): string[] {
  if (excess <= 0) return [];
  const weights = new Map<string, number>();
  for (const { path, weight } of files) {
    for (const folder of foldersAbove(path)) weights.set(folder, (weights.get(folder) ?? 0) + weight);
  }
  const heaviestFirst = [...weights].sort(([a, x], [b, y]) => y - x || a.length - b.length);
  const enough = heaviestFirst.findLast(([, weight]) => weight >= excess);
  if (enough) return [enough[0]];

  const dropped: string[] = [];
  let remaining = excess;
  for (const [folder, weight] of heaviestFirst) {
    if (foldersAbove(folder).length > 1) continue;
    dropped.push(folder);
    remaining -= weight;
    if (remaining <= 0) return dropped;
  }
  return [""];
}
