import { AppError } from "@/lib/errors";
import { listPaths } from "@/lib/git/paths";
import type { ReviewDiff, ReviewedFile, ReviewHunk, ReviewList, ReviewScope } from "@/lib/review/types";
import { textPair } from "@/server/git/text-pair";
import { type Blobs, withContents } from "./blobs";
import type { Records, StoredTurn, UndoStep } from "./records";
import type { Snapshot } from "./snapshots";
import { countLines, hunksBetween, withoutHunk } from "./text";
import { changesByPath, type Reversal, reverseFile } from "./undo";
import type { Vault } from "./vault";
import { changeOf, overall, sameVersion, type Version } from "./versions";
import { presentVersions, type ReportWrite, writeVersions } from "./work-tree";

export const MAX_LISTED_FILES = 500;
/** How many reverts can still be taken back. */
const MAX_RECENT_REVERTS = 50;

export interface Scope extends ReviewScope {
  workspaceId: string;
}

/** A file as the person saw it. Without `hunkId` it means all of the file's changes. */
export interface Target {
  path: string;
  revision: string;
  hunkId?: string;
}

interface Item {
  reversal: Reversal;
  blobs: Blobs;
  file: ReviewedFile;
  hunks: ReviewHunk[];
  /** What keeping the whole file marks. */
  markIds: string[];
}

/**
 * Compares each file with what it would be without the agent's changes. People's edits are on both sides, so they
 * do not show as changes, and reverting a hunk cannot take them away unless the file is flagged.
 */
export class Review {
  readonly #reverts = new Map<number, { workspaceId: string; steps: UndoStep[] }>();
  #lastRevert = Date.now();

  constructor(
    private readonly vaultOf: (workspaceId: string) => Vault,
    private readonly records: Records,
    private readonly reporter: (workspaceId: string) => ReportWrite,
    private readonly changed: (workspaceId: string) => void,
  ) {}

  async list(scope: Scope): Promise<ReviewList> {
    const turns = await this.#turns(scope);
    const paths = [...changesByPath(turns).keys()].sort();
    const list: ReviewList = {
      files: [],
      total: paths.length,
      gaps: [...new Set(turns.flatMap(({ record }) => record.gap ?? []))],
    };
    if (paths.length === 0) return list;
    const listed = paths.slice(0, MAX_LISTED_FILES);
    await this.vaultOf(scope.workspaceId).exclusive(async (capture) => {
      for await (const { file } of this.#items(scope, await capture(), listed)) list.files.push(file);
    });
    const shown = new Set(list.files.map(({ path }) => path));
    const missing = listed.filter((path) => !shown.has(path));
    if (missing.length > 0) list.gaps.push(`Too large or unreadable now: ${listPaths(missing)}.`);
    return { ...list, total: list.total - missing.length };
  }

  /** Null if the scope has no change to that file. */
  diff(scope: Scope, path: string): Promise<ReviewDiff | null> {
    return this.vaultOf(scope.workspaceId).exclusive(async (capture) => {
      for await (const { file, hunks, reversal, blobs } of this.#items(scope, await capture(), [path])) {
        return { ...file, hunks, text: await textPair(blobs.bytesOf(reversal.after), blobs.bytesOf(reversal.before)) };
      }
      return null;
    });
  }

  /** Only marks changes as seen. The file already has them. */
  async keep(scope: Scope, targets: Target[], kept: boolean): Promise<void> {
    await this.vaultOf(scope.workspaceId).exclusive(async (capture) => {
      const marks = await this.records.marks(scope.sessionId);
      for await (const [{ path, hunkId }, item] of this.#targets(scope, await capture(), targets)) {
        const ids = marks.get(path) ?? new Set<string>();
        for (const id of hunkId ? [hunkId] : item.markIds) ids[kept ? "add" : "delete"](id);
        await this.records.setMarks(scope.sessionId, path, ids);
      }
    });
    this.changed(scope.workspaceId);
  }

  /** Returns a number for `restore`. */
  async revert(scope: Scope, targets: Target[]): Promise<number> {
    const { workspaceId } = scope;
    const steps: UndoStep[] = [];
    await this.vaultOf(workspaceId).exclusive(async (capture) => {
      for await (const [{ path, hunkId }, item] of this.#targets(scope, await capture(), targets)) {
        steps.push({ path, before: item.reversal.before, after: await reverted(item, hunkId) });
      }
      await this.#write(workspaceId, steps);
    });
    this.#reverts.set(++this.#lastRevert, { workspaceId, steps });
    this.#reverts.delete(this.#lastRevert - MAX_RECENT_REVERTS);
    return this.#lastRevert;
  }

  /** Takes back a recent revert, if its files have not changed since. */
  async restore(workspaceId: string, revert: number): Promise<void> {
    const recent = this.#reverts.get(revert);
    if (recent?.workspaceId !== workspaceId)
      throw new AppError("not_found", "That revert can no longer be taken back.");
    const steps = recent.steps.map(({ path, before, after }) => ({ path, before: after, after: before }));
    await this.vaultOf(workspaceId).exclusive(() => this.#write(workspaceId, steps));
    this.#reverts.delete(revert);
  }

  async #write(workspaceId: string, steps: UndoStep[]): Promise<void> {
    const blocked = await writeVersions(this.vaultOf(workspaceId), steps, this.reporter(workspaceId));
    this.changed(workspaceId);
    if (blocked.length > 0)
      throw new AppError("conflict", `Another file or folder is in the way of ${listPaths(blocked)}.`);
  }

  async #turns({ workspaceId, sessionId, turnId }: Scope): Promise<StoredTurn[]> {
    const turns = await this.records.list(workspaceId, sessionId);
    return turns.filter(({ turn, record }) => record.undone === null && (!turnId || turn.turnId === turnId));
  }

  async *#targets(scope: Scope, now: Snapshot, targets: Target[]): AsyncGenerator<[Target, Item]> {
    const waiting = new Map(targets.map((target) => [target.path, target]));
    for await (const item of this.#items(scope, now, [...waiting.keys()])) {
      const target = waiting.get(item.file.path);
      if (target?.revision !== item.file.revision) continue;
      if (target.hunkId && !item.markIds.includes(target.hunkId)) continue;
      waiting.delete(target.path);
      yield [target, item];
    }
    if (waiting.size > 0) {
      this.changed(scope.workspaceId);
      throw new AppError("conflict", `${listPaths([...waiting.keys()])} changed after it was shown. Look at it again.`);
    }
  }

  async *#items(scope: Scope, now: Snapshot, paths: string[]): AsyncGenerator<Item> {
    const vault = this.vaultOf(scope.workspaceId);
    const byPath = changesByPath(await this.#turns(scope));
    const marks = await this.records.marks(scope.sessionId);
    const reversals: Reversal[] = [];
    for (const [path, present] of await presentVersions(
      vault,
      now,
      paths.filter((path) => byPath.has(path)),
    )) {
      reversals.push(await reverseFile(vault, path, present, byPath.get(path) ?? []));
    }
    for await (const [reversal, blobs] of withContents(vault.git, reversals)) {
      const { path, before: present, after: baseline, caution } = reversal;
      const kept = (id: string): boolean => marks.get(path)?.has(id) ?? false;
      const lines = hunksBetween(blobs.bytesOf(baseline), blobs.bytesOf(present));
      const hunks = lines.map((hunk) => ({ ...hunk, kept: kept(hunk.id) }));
      const revision = `${present?.mode}:${present?.id}`;
      const markIds = hunks.length > 0 ? hunks.map(({ id }) => id) : [revision];
      const gone = sameVersion(present, baseline);
      const spans = gone
        ? byPath
            .get(path)
            ?.toReversed()
            .flatMap(([, file]) => file.spans)
        : null;
      const change = changeOf(spans ? overall(spans) : { before: baseline, after: present });
      const state = gone ? "reverted" : markIds.every(kept) ? "kept" : "open";
      yield { reversal, blobs, hunks, markIds, file: { path, change, ...countLines(lines), state, caution, revision } };
    }
  }
}

async function reverted({ reversal, blobs, hunks }: Item, hunkId: string | undefined): Promise<Version> {
  const { before: present, after: baseline } = reversal;
  const hunk = hunks.find(({ id }) => id === hunkId);
  if (!hunk || !present || !baseline || hunks.length === 1) return baseline;
  return {
    mode: present.mode,
    id: await blobs.add(withoutHunk(blobs.bytesOf(baseline), blobs.bytesOf(present), hunk)),
  };
}
