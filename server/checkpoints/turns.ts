import pTimeout from "p-timeout";
import { AppError, messageOf } from "@/lib/errors";
import type { ChangedFile, TurnChanges } from "@/lib/session/types";
import type { PersonWrite } from "@/server/documents/types";
import { Blobs } from "./blobs";
import { Coverage } from "./coverage";
import { watchIgnored } from "./ignored";
import type { Limits } from "./limits";
import type { FileChange, Records, TurnRecord } from "./records";
import { RunningTurn } from "./running-turn";
import { MAX_PATH_ARGUMENTS } from "./shadow-git";
import type { Snapshot } from "./snapshots";
import { countLines, hunksBetween } from "./text";
import type { TurnActivity, TurnRef } from "./types";
import type { Vault } from "./vault";
import { blobIdsOf, changeOf, overall } from "./versions";

/** How many files a turn's summary names. */
const SUMMARY_FILES = 20;
/** Naming more files than this in one tool call or turn is a bulk change, which the snapshots cover anyway. */
const MAX_NAMED_PATHS = 10_000;

const NO_RECORD: TurnRecord = { start: null, head: null, files: [], gap: null, undone: null };

/** Records what each turn changes, and who else was at work meanwhile. */
export class Turns {
  readonly #running = new Map<string, RunningTurn>();

  constructor(
    private readonly vaultOf: (workspaceId: string) => Vault,
    private readonly records: Records,
    private readonly limits: Limits,
  ) {}

  runningIn(workspaceId: string): RunningTurn[] {
    return [...this.#running.values()].filter(({ ref }) => ref.workspaceId === workspaceId);
  }

  notePersonWrite({ workspaceId, path, before, after }: PersonWrite): void {
    const small = Math.max(before?.length ?? 0, after?.length ?? 0) <= this.limits.fileBytes;
    for (const turn of this.runningIn(workspaceId)) {
      if (!small || !turn.journal.add(path, before, after, turn.moment)) turn.noteOutsideChange([path]);
    }
  }

  begin(ref: TurnRef, signal: AbortSignal): Promise<void> {
    const turn = new RunningTurn(ref, this.limits.journalBytes);
    for (const peer of this.runningIn(ref.workspaceId)) {
      peer.peers.add(turn);
      turn.peers.add(peer);
    }
    this.#running.set(keyOf(ref), turn);
    const capture = async (): Promise<TurnRecord> => {
      const vault = this.vaultOf(ref.workspaceId);
      const [start, head] = await vault.captureWithHead();
      turn.changedIgnored = await watchIgnored(vault.runner, start.ignored);
      return { ...NO_RECORD, start, head };
    };
    turn.begun = captured(capture(), this.limits.beginMs, signal)
      .catch((error) => ({ ...NO_RECORD, gap: noCheckpoint(error) }))
      .then((record) => {
        turn.moment = "turn";
        return this.records.put(ref, record);
      });
    return turn.begun;
  }

  async end(ref: TurnRef, activity: TurnActivity): Promise<TurnChanges> {
    const turn = this.#running.get(keyOf(ref)) ?? new RunningTurn(ref, 0, true);
    const outcome: RunningTurn["outcome"] = { named: new Set(), ranCommands: activity.ranCommands, changed: null };
    let record = NO_RECORD;
    try {
      await turn.begun;
      record = (await this.records.get(ref)) ?? NO_RECORD;
      turn.moment = "last_capture";
      const vault = this.vaultOf(ref.workspaceId);
      const named = await resolvePaths(vault, activity.namedPaths);
      outcome.named = new Set(named.flatMap((path) => [path, `${path}/`]));
      if (record.start) {
        const suspects = activity.ranCommands ? [...named, ...(await turn.changedIgnored())] : named;
        const isNarrow = activity.wroteOnlyNamed === true && named.length <= MAX_PATH_ARGUMENTS;
        const changes = await captured(this.#compare(vault, turn, record.start, suspects, isNarrow), this.limits.endMs);
        outcome.changed = new Set(changes.files.map(({ path }) => path));
        turn.outcome = outcome;
        record = { ...record, ...changes, files: withDoubts(turn, changes.files), start: null };
        await this.records.put(ref, record);
      }
    } catch (error) {
      record = { ...NO_RECORD, gap: noCheckpoint(error) };
      await this.records.put(ref, record);
    } finally {
      turn.outcome = outcome;
      turn.journal.clear();
      this.#running.delete(keyOf(ref));
    }
    await this.#settlePeers(turn);
    return { files: await this.#summarize(ref, record.files), total: record.files.length, gap: record.gap };
  }

  async #compare(
    vault: Vault,
    turn: RunningTurn,
    start: Snapshot,
    suspects: string[],
    /** Only the suspects are looked at, which spares a scan of the whole workspace. */
    isNarrow: boolean,
  ): Promise<Pick<TurnRecord, "files" | "gap">> {
    const end = await (isNarrow ? vault.captureAgain(start, suspects) : vault.capture());
    const counts = (path: string): boolean => !isNarrow || suspects.includes(path);
    const wholes = new Map([...(await vault.git.diff(start.tree, end.tree))].filter(([path]) => counts(path)));
    // A file can end as it began because the agent took out what a person had just saved.
    const saved = turn.journal.paths.filter((path) => counts(path) && !wholes.has(path));
    const unchanged = suspects.filter((path) => !wholes.has(path));
    const versions = await vault.git.versions(end.tree, [...saved, ...unchanged]);
    for (const path of saved) {
      const version = versions.get(path);
      if (version) wholes.set(path, { before: version, after: version });
    }

    const coverage = new Coverage(start, end);
    const unrecorded = unchanged.filter((path) => !versions.has(path));
    const files: FileChange[] = [];
    for (const [path, whole] of wholes) {
      const spans = turn.journal.cut(path, whole);
      if (!coverage.knows(path, whole)) unrecorded.push(path);
      else if (spans.length > 0) files.push({ path, spans, doubt: null });
    }
    await vault.git.store(turn.journal.blobs(new Set(blobIdsOf(files.flatMap(({ spans }) => spans)))));
    return { files, gap: coverage.gap(unrecorded, this.limits) };
  }

  /** Turns that ended earlier had to assume the worst of this one. */
  async #settlePeers(turn: RunningTurn): Promise<void> {
    for (const peer of [...turn.peers].filter(({ outcome }) => outcome)) {
      if (peer.outcome?.changed?.size) {
        await this.vaultOf(peer.ref.workspaceId).exclusive(async () => {
          const record = await this.records.get(peer.ref);
          if (record) await this.records.put(peer.ref, { ...record, files: withDoubts(peer, record.files) });
        });
      }
      peer.release();
    }
    turn.release();
  }

  async #summarize({ workspaceId }: TurnRef, all: FileChange[]): Promise<ChangedFile[]> {
    const files = all.slice(0, SUMMARY_FILES);
    const blobs = new Blobs(this.vaultOf(workspaceId).git);
    await blobs.load(blobIdsOf(files.flatMap(({ spans }) => spans)));
    return files.map(({ path, spans }) => {
      const hunks = spans.flatMap(({ before, after }) => hunksBetween(blobs.bytesOf(before), blobs.bytesOf(after)));
      return { path, change: changeOf(overall(spans)), ...countLines(hunks) };
    });
  }
}

function keyOf({ sessionId, turnId }: TurnRef): string {
  return `${sessionId}/${turnId}`;
}

function withDoubts(turn: RunningTurn, files: FileChange[]): FileChange[] {
  return files.map((file) => ({ ...file, doubt: turn.doubtAbout(file.path) }));
}

export function noCheckpoint(error: unknown): string {
  return `This turn has no checkpoint, so its file changes cannot be undone. ${messageOf(error)}`;
}

/** Tools name files by absolute paths and through symlinks too. Both the name and its target count. */
async function resolvePaths({ runner }: Vault, paths: string[]): Promise<string[]> {
  const unique = [...new Set(paths)].slice(0, MAX_NAMED_PATHS);
  const resolved = await Promise.all(unique.map((path) => runner.files.resolve(path).catch(() => "")));
  const inside = unique.filter((path) => !path.startsWith("/") && !path.split("/").includes(".."));
  return [...new Set([...inside, ...resolved])].filter(Boolean);
}

/** Stops waiting, and lets the work go on: the next capture is quicker for it. */
function captured<T>(work: Promise<T>, milliseconds: number, signal?: AbortSignal): Promise<T> {
  const late = new AppError("unavailable", "The workspace was still being captured.");
  return pTimeout(work, { milliseconds, message: late, signal }).catch((error: unknown) => {
    throw signal?.aborted && error === signal.reason ? late : error;
  });
}
