import { realpathSync } from "node:fs";
import { createEmitter } from "@/lib/emitter";
import type { Deps } from "@/server/services";
import { LIMITS, type Limits } from "./limits";
import { Records } from "./records";
import { Review } from "./review";
import { noCheckpoint, Turns } from "./turns";
import type { Checkpoints } from "./types";
import { Undo } from "./undo";
import { Vault } from "./vault";
import type { ReportWrite } from "./work-tree";

export function createCheckpoints(
  {
    config,
    log,
    lifetime,
    db,
    workspaces,
    documents,
    terminals,
  }: Deps<"config" | "log" | "lifetime" | "db" | "workspaces" | "documents" | "terminals">,
  limits: Limits = LIMITS,
): Checkpoints {
  const records = new Records(db);
  const vaults = new Map<string, Vault>();
  const { on: onChange, emit: changed } = createEmitter<string>();
  const turns = new Turns(vaultOf, records, limits);

  function vaultOf(workspaceId: string): Vault {
    const runner = workspaces.runner(workspaceId);
    const known = vaults.get(workspaceId);
    if (known?.runner === runner) return known;
    known?.close();
    const isBusy = (): boolean => turns.runningIn(workspaceId).length > 0;
    const vault = new Vault({
      workspaceId,
      runner,
      dataDir: realpathSync(config.dataDir),
      records,
      limits,
      log,
      isBusy,
    });
    vaults.set(workspaceId, vault);
    return vault;
  }

  /** To the turns that are running, an undo or a revert is a person's write. */
  function reporter(workspaceId: string): ReportWrite {
    return (write) => documents.reportPersonWrite({ workspaceId, ...write });
  }

  function noteOutsideChange(workspaceId: string, paths?: string[]): void {
    for (const turn of turns.runningIn(workspaceId)) turn.noteOutsideChange(paths);
  }

  const warmUp = async (workspaceId: string): Promise<unknown> => vaultOf(workspaceId).capture();
  const undoIn = (workspaceId: string): Undo => new Undo(vaultOf(workspaceId), records, reporter(workspaceId));
  const logFailure = (error: unknown): void => log.warn({ err: error }, "A checkpoint failed");

  lifetime.onClose(documents.onPersonWrite((write) => turns.notePersonWrite(write)));
  lifetime.onClose(() => {
    for (const vault of vaults.values()) vault.close();
  });

  return {
    review: new Review(vaultOf, records, reporter, changed),
    warm(workspaceId) {
      // A failure is reported by the turn that needs the capture.
      if (!vaults.get(workspaceId)?.isWarm) warmUp(workspaceId).catch(() => {});
    },
    async begin(turn, signal) {
      // A program that was started earlier writes files with no key being pressed.
      const noteTerminals = async (): Promise<unknown> =>
        (await terminals.anyBusy(turn.workspaceId)) && noteOutsideChange(turn.workspaceId);
      await Promise.all([turns.begin(turn, signal).catch(logFailure), noteTerminals().catch(logFailure)]);
    },
    async end(turn, activity) {
      try {
        return await turns.end(turn, activity);
      } catch (error) {
        logFailure(error);
        return { files: [], total: 0, gap: noCheckpoint(error) };
      } finally {
        changed(turn.workspaceId);
      }
    },
    previewUndo: async (refs) => (refs[0] ? undoIn(refs[0].workspaceId).preview(refs) : { files: [], warnings: [] }),
    async undo(refs, force) {
      if (!refs[0]) return;
      await undoIn(refs[0].workspaceId).undo(refs, force);
      changed(refs[0].workspaceId);
    },
    async redo(turn) {
      const leftAlone = await undoIn(turn.workspaceId).redo(turn);
      changed(turn.workspaceId);
      return leftAlone;
    },
    async forgetSession(workspaceId, sessionId) {
      await records.forgetSession(sessionId);
      vaults.get(workspaceId)?.noteGarbage();
    },
    noteOutsideChange,
    onChange,
    tidy: (workspaceId) => vaultOf(workspaceId).tidy(),
  };
}
