import { callsOf, fingerprint, type StepEntry } from "./entries";

const WINDOW = 12;
const WARN_AT = 3;
const STOP_AT = 5;

/** Notices steps that make the same calls and get the same results, also when other steps come between them. */
export class LoopDetector {
  #recent: string[] = [];

  see(step: StepEntry): "warn" | "stop" | null {
    const calls = callsOf(step.content).map(({ toolName, input }) => [toolName, input]);
    const signature = fingerprint(JSON.stringify([calls, step.results]));
    // Running the same passing check after each of several different edits is progress, not a loop.
    const isNew = !this.#recent.includes(signature);
    const progressed = isNew && step.seen.length > 0 && step.results.every((result) => !result.isError);
    this.#recent = progressed ? [signature] : [...this.#recent, signature].slice(-WINDOW);
    const count = this.#recent.filter((other) => other === signature).length;
    if (count >= STOP_AT) return "stop";
    return count === WARN_AT ? "warn" : null;
  }
}
