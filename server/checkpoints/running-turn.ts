import { covers } from "@/lib/git/paths";
import { Journal, type Moment } from "./journal";
import type { Doubt } from "./records";
import type { TurnRef } from "./types";

/** Who else was at work while one turn ran. */
export class RunningTurn {
  readonly journal: Journal;
  moment: Moment = "first_capture";
  /** Settles when `begin` does. */
  begun: Promise<void> = Promise.resolve();
  /** Turns of other sessions that ran at the same time. */
  readonly peers = new Set<RunningTurn>();
  /** Known once the turn has ended. `changed` is null if it could not be captured. */
  outcome: { named: Set<string>; ranCommands: boolean; changed: Set<string> | null } | null = null;
  changedIgnored: () => Promise<string[]> = async () => [];
  readonly #touched = new Set<string>();
  #anyTouched = false;

  constructor(
    readonly ref: TurnRef,
    journalBytes: number,
    /** The server went down during the turn, so nothing is known of the time since. */
    private readonly interrupted = false,
  ) {
    this.journal = new Journal(journalBytes);
  }

  noteOutsideChange(paths?: string[]): void {
    if (!paths) this.#anyTouched = true;
    for (const path of paths ?? []) this.#touched.add(path).add(`${path}/`);
  }

  doubtAbout(path: string): Doubt | null {
    if (this.interrupted) return "interrupted";
    if (covers(this.#touched, path)) return "person";
    if ([...this.peers].some((peer) => peer.#mayHaveChanged(path))) return "session";
    if (this.#named(path)) return null;
    if (!this.outcome?.ranCommands) return "unnamed";
    return this.#anyTouched ? "terminal" : null;
  }

  /** Lets go of the peers once none of them can change what is in doubt. */
  release(): void {
    if ([...this.peers].every((peer) => peer.outcome)) this.peers.clear();
  }

  #named(path: string): boolean {
    return this.outcome !== null && covers(this.outcome.named, path);
  }

  #mayHaveChanged(path: string): boolean {
    if (!this.outcome) return true;
    return (this.outcome.changed?.has(path) ?? true) && (this.outcome.ranCommands || this.#named(path));
  }
}
