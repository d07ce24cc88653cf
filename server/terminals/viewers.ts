import { ACK_STEP_BYTES, type TerminalMessage } from "@/lib/terminal/protocol";
import type { Screen } from "./screen";

/** The program waits while even the fastest viewer is this far behind, until one has caught up. */
const PAUSE_BYTES = 8 * ACK_STEP_BYTES;
const CAUGHT_UP_BYTES = 2 * ACK_STEP_BYTES;
/** A viewer this far behind gets no more output, and a fresh screen once it has caught up. */
export const CUT_OFF_BYTES = 64 * ACK_STEP_BYTES;
/** The same goes for viewers that hold the program up for this long, such as a sleeping laptop. */
const STALL_MS = 2000;

export type Viewer = (message: TerminalMessage | Uint8Array) => void;

interface Progress {
  sent: number;
  drawn: number;
  cutOff: boolean;
}

/** Sends a terminal's output to those who watch it, each at their own pace. */
export class Viewers {
  readonly #all = new Map<Viewer, Progress>();
  #driver: Viewer | undefined;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly onPaceChange: () => void,
  ) {}

  /** True while the program should wait for them. */
  get behind(): boolean {
    return this.#stallTimer !== undefined;
  }

  /** True if a viewer will answer the queries in the next output. */
  get driven(): boolean {
    return this.#driver !== undefined && this.#all.get(this.#driver)?.cutOff === false;
  }

  add(viewer: Viewer): void {
    const progress = { sent: 0, drawn: 0, cutOff: false };
    this.#all.set(viewer, progress);
    this.#sendScreen(viewer, progress);
    this.#pace();
  }

  remove(viewer: Viewer): void {
    this.#all.delete(viewer);
    if (this.#driver === viewer) this.#driver = undefined;
    this.#pace();
  }

  drive(viewer: Viewer): void {
    if (this.#driver === viewer) return;
    this.#driver?.({ type: "role", driver: false });
    this.#driver = viewer;
    viewer({ type: "role", driver: true });
  }

  acknowledge(viewer: Viewer, bytes: number): void {
    const progress = this.#all.get(viewer);
    if (!progress) return;
    progress.drawn = Math.min(progress.sent, Math.max(progress.drawn, bytes));
    if (progress.cutOff && progress.sent - progress.drawn <= CAUGHT_UP_BYTES) this.#sendScreen(viewer, progress);
    this.#pace();
  }

  broadcast(message: TerminalMessage | Uint8Array): void {
    for (const [viewer, progress] of this.#all) {
      progress.cutOff ||= progress.sent - progress.drawn > CUT_OFF_BYTES;
      if (progress.cutOff) continue;
      if (message instanceof Uint8Array) progress.sent += message.length;
      viewer(message);
    }
    this.#pace();
  }

  #sendScreen(viewer: Viewer, progress: Progress): void {
    const bytes = Buffer.from(this.screen.serialize());
    progress.cutOff = false;
    progress.sent += bytes.length;
    viewer({ type: "screen", ...this.screen.size });
    viewer(bytes);
  }

  #pace(): void {
    const following = [...this.#all.values()].filter(({ cutOff }) => !cutOff);
    const allowed = this.behind ? CAUGHT_UP_BYTES : PAUSE_BYTES;
    const behind = following.length > 0 && following.every(({ sent, drawn }) => sent - drawn > allowed);
    if (behind === this.behind) return;
    clearTimeout(this.#stallTimer);
    this.#stallTimer = behind ? setTimeout(() => this.#cutOffAll(), STALL_MS).unref() : undefined;
    this.onPaceChange();
  }

  #cutOffAll(): void {
    for (const progress of this.#all.values()) progress.cutOff = true;
    this.#pace();
  }
}
