import { covers, listPaths } from "@/lib/git/paths";
import type { Limits } from "./limits";
import { type Skipped, type Snapshot, UPLOADS_PREFIX } from "./snapshots";
import type { Span } from "./versions";

/** Tells a file that was absent from one that was not captured, at either end of a turn. */
export class Coverage {
  readonly #unseenAtStart: Set<string>;
  readonly #droppedAtEnd: Set<string>;

  constructor(
    private readonly start: Snapshot,
    private readonly end: Snapshot,
  ) {
    this.#unseenAtStart = unseenIn(start);
    // A captured file is followed wherever it is, until it is itself too large or unreadable.
    this.#droppedAtEnd = new Set(end.skipped.map(({ path }) => path));
  }

  knows(path: string, { before, after }: Span): boolean {
    if (before === null && covers(this.#unseenAtStart, path)) return false;
    return after !== null || !this.#droppedAtEnd.has(path);
  }

  /**
   * Says what the turn may have changed without a record. `unrecorded` are files that its tools named, ignored files
   * that changed, and files seen at one end only. A large file that nothing touched is not worth a line on every turn.
   */
  gap(unrecorded: string[], limits: Limits): string | null {
    const skipped = [...this.start.skipped, ...this.end.skipped];
    const stamps = (snapshot: Snapshot) => new Set(snapshot.skipped.map(({ path, stamp }) => `${path}\0${stamp}`));
    const [before, after] = [stamps(this.start), stamps(this.end)];
    const untouched = ({ path, stamp, why }: Skipped): boolean =>
      why !== "crowded" && before.has(`${path}\0${stamp}`) && after.has(`${path}\0${stamp}`);
    const listed = new Set(skipped.map(({ path }) => path));
    const unseen = new Set([...this.#unseenAtStart, ...this.end.ignored]);
    const ignored = unrecorded.filter(
      (path) => covers(unseen, path) && !covers(listed, path) && !path.startsWith(UPLOADS_PREFIX),
    );
    if (ignored.length === 0 && skipped.every(untouched)) return null;

    const pathsWhere = (why: Skipped["why"]): string[] =>
      skipped.filter((file) => file.why === why).map(({ path }) => path || "./");
    const groups: [string[], string][] = [
      [pathsWhere("crowded"), "too much to capture"],
      [pathsWhere("large"), `over ${limits.fileBytes / 1024 / 1024} MB`],
      [pathsWhere("unreadable"), "unreadable"],
      [ignored, "ignored"],
    ];
    const parts = groups.flatMap(([paths, why]) =>
      paths.length ? `${listPaths([...new Set(paths)].sort())} (${why})` : [],
    );
    return `Undo does not cover ${parts.join("; ")}.`;
  }
}

function unseenIn({ ignored, skipped }: Snapshot): Set<string> {
  return new Set([...ignored, ...skipped.map(({ path }) => path)]);
}
