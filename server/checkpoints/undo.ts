import { foldersAbove, listPaths } from "@/lib/git/paths";
import type { Caution } from "@/lib/review/types";
import type { FileChange, Records, StoredTurn, UndoStep } from "./records";
import { takeBack } from "./replay";
import type { Snapshot } from "./snapshots";
import type { TurnRef, UndoFile, UndoPreview } from "./types";
import type { Vault } from "./vault";
import { sameVersion, type Version } from "./versions";
import { MAX_TRASHED_FILES, obstacleTo, presentVersions, type ReportWrite, writeVersions } from "./work-tree";

/** One file with some turns taken out: from `before`, as it is now, to `after`. */
export interface Reversal extends UndoStep {
  caution: Caution | null;
  /** The same, one turn at a time. */
  steps: Map<StoredTurn, UndoStep>;
}

/** Each file's changes, newest turn first. */
export function changesByPath(turns: StoredTurn[]): Map<string, [StoredTurn, FileChange][]> {
  const byPath = new Map<string, [StoredTurn, FileChange][]>();
  for (const turn of turns.toReversed()) {
    for (const file of turn.record.files) {
      if (!byPath.has(file.path)) byPath.set(file.path, []);
      byPath.get(file.path)?.push([turn, file]);
    }
  }
  return byPath;
}

export async function reverseFile(
  vault: Vault,
  path: string,
  present: Version,
  changes: [StoredTurn, FileChange][],
): Promise<Reversal> {
  const reversal: Reversal = { path, before: present, after: present, caution: null, steps: new Map() };
  for (const [turn, { spans, doubt }] of changes) {
    const { version, clean } = await takeBack(vault.git, reversal.after, spans);
    if (sameVersion(version, reversal.after)) continue;
    reversal.steps.set(turn, { path, before: reversal.after, after: version });
    reversal.after = version;
    reversal.caution = clean ? (reversal.caution ?? doubt) : "overlap";
  }
  return reversal;
}

/** Takes turns' changes back out of the files as they are now, and brings them back. */
export class Undo {
  constructor(
    private readonly vault: Vault,
    private readonly records: Records,
    private readonly report: ReportWrite,
  ) {}

  async preview(refs: TurnRef[]): Promise<UndoPreview> {
    const turns = await this.#load(refs);
    const warnings = [...new Set(turns.flatMap(({ record }) => record.gap ?? []))];
    const first = turns.find(({ record }) => record.files.length > 0);
    if (!first) return { files: [], warnings };
    const { reversals, unreadable } = await this.vault.exclusive(async (capture) => this.#plan(turns, await capture()));
    if (unreadable.length > 0) warnings.push(`Too large or unreadable now, and left alone: ${listPaths(unreadable)}.`);
    const files = reversals.filter(({ before, after }) => !sameVersion(before, after)).map(describe);
    if (files.length > 0 && first.record.head !== (await this.vault.userHead())) {
      warnings.push("Git has moved to another commit since. Undo changes files only, and leaves commits as they are.");
    }
    return { files, warnings };
  }

  undo(refs: TurnRef[], force: string[]): Promise<void> {
    return this.vault.exclusive(async (capture) => {
      const turns = await this.#load(refs);
      const changed = turns.some(({ record }) => record.files.length > 0);
      const forced = new Set(force);
      const all = changed ? (await this.#plan(turns, await capture())).reversals : [];
      const chosen = all.filter(({ path, caution }) => caution === null || forced.has(path));
      // Stored before any file changes, so that whatever happens next, redo knows the way back.
      for (const turn of turns) {
        const steps = chosen.flatMap(({ steps }) => steps.get(turn) ?? []);
        const paths = new Set(steps.map(({ path }) => path));
        const interrupted = turn.record.undone?.filter(({ path }) => !paths.has(path)) ?? [];
        await this.records.put(turn.turn, { ...turn.record, undone: [...interrupted, ...steps] });
      }
      try {
        // A change that looks like the agent's may be another program's, and redo is gone after the next message.
        const overwritten = chosen.filter(({ before, after }) => before && after && !sameVersion(before, after));
        for (const { path } of overwritten.slice(0, MAX_TRASHED_FILES))
          await this.vault.runner.trash.put(path, { copy: true });
        await writeVersions(this.vault, chosen, this.report);
      } catch (error) {
        for (const { turn, record } of turns) await this.records.put(turn, record);
        throw error;
      }
    });
  }

  redo(ref: TurnRef): Promise<string[]> {
    return this.vault.exclusive(async (capture) => {
      const undone = (await this.records.get(ref))?.undone ?? [];
      const paths = undone.map(({ path }) => path);
      const present = paths.length > 0 ? await presentVersions(this.vault, await capture(), paths) : null;
      const steps: UndoStep[] = [];
      const leftAlone: string[] = [];
      for (const step of undone) {
        const before = present?.get(step.path);
        const result = before === undefined ? null : await takeBack(this.vault.git, before, [step]);
        if (result?.clean) steps.push({ path: step.path, before: before ?? null, after: result.version });
        else leftAlone.push(step.path);
      }
      const blocked = await writeVersions(this.vault, steps, this.report);
      await this.records.update(ref, { undone: null });
      return [...leftAlone, ...blocked];
    });
  }

  async #load(refs: TurnRef[]): Promise<StoredTurn[]> {
    const records = await Promise.all(refs.map((ref) => this.records.get(ref)));
    return refs.flatMap((turn, index) => (records[index] ? [{ turn, record: records[index] }] : []));
  }

  async #plan(turns: StoredTurn[], now: Snapshot): Promise<{ reversals: Reversal[]; unreadable: string[] }> {
    const byPath = changesByPath(turns);
    const present = await presentVersions(this.vault, now, [...byPath.keys()].sort());
    const reversals: Reversal[] = [];
    for (const [path, version] of present)
      reversals.push(await reverseFile(this.vault, path, version, byPath.get(path) ?? []));

    const deleted = reversals.filter(({ before, after, caution }) => before && !after && !caution);
    const cleared = new Set(deleted.flatMap(({ path }) => [`${path}/`, ...foldersAbove(path)]));
    for (const reversal of reversals.filter(({ before, after }) => !before && after)) {
      const obstacle = await obstacleTo(this.vault.runner, reversal.path);
      if (obstacle && !cleared.has(`${obstacle}/`)) reversal.caution = "blocked";
    }
    return { reversals, unreadable: [...byPath.keys()].filter((path) => !present.has(path)) };
  }
}

function describe({ path, before, after, caution }: Reversal): UndoFile {
  const action = after === null ? "delete" : before === null ? "recreate" : "restore";
  const state = caution === null ? "clean" : caution === "overlap" || caution === "blocked" ? "overlap" : "unclear";
  return { path, action, state, caution };
}
