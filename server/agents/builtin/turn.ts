import { MIN_CONTEXT_WINDOW } from "@/lib/providers/inputs";
import type { StopReason } from "@/lib/session/types";
import { compactionThreshold } from "./compaction";
import { type Entry, isSummary, reminder, textPart, type UserEntry, type UserPart } from "./entries";
import type { History } from "./history";
import { LoopDetector } from "./loop-detector";
import { account, ModelError } from "./model-call";
import { repairsFor } from "./repairs";
import { contextTokens, entryTokens, unbound } from "./request";
import type { Sightings } from "./sightings";
import { Step, type StepSetup } from "./step";
import { type RoundSetup, runRound } from "./tool-round";

const MAX_RESULT_CHARS = 30_000;
/** The share of the window that may stay word for word after a summary. */
const KEPT_SHARE = 0.3;

const SUMMARY_LEAD =
  "The conversation so far was replaced by the summary below. Carry on from it without repeating finished work.";
const REPEATING =
  "You have made the same calls with the same results three times. Try something else, or say what blocks you.";

export interface TurnSetup extends StepSetup {
  history: History;
  maxRounds: number;
  toolContext: Omit<RoundSetup["context"], "signal" | "maxChars">;
  /** The turn's message, and any that arrive while it runs. The turn takes them out. */
  inbox: UserEntry[];
  /** Models that refused our reasoning settings. The turn adds to it. */
  plainModels: Set<string>;
  sightings: Sightings;
  /** `focus` is what the person wants kept. */
  summarize(entries: Entry[], focus: string): Promise<string>;
  /** What must still hold after a summary, such as the rules. */
  standingNotes(): Promise<UserPart[]>;
}

/** The loop of one turn: a reply, its calls, their results, until no calls remain. */
export class Turn {
  /** The messages that this turn answers. */
  readonly #requests = new Set<Entry>();

  constructor(private readonly setup: TurnSetup) {}

  async run(): Promise<StopReason> {
    const { history, host, prefix, signal, inbox, tools, sightings } = this.setup;
    const loops = new LoopDetector();
    for (let round = 1; ; round++) {
      for (const entry of inbox.splice(0)) {
        this.#requests.add(entry);
        history.append(entry);
      }
      const step = await this.#ask();
      const { entry, calls } = step.finish();
      const window = await prefix.model.contextWindow();
      await account(prefix.model, step.reply, host);

      const context = {
        ...this.setup.toolContext,
        signal,
        maxChars: Math.min(MAX_RESULT_CHARS, Math.floor(window / 2)),
      };
      Object.assign(entry, await runRound(calls, { tools, host, context, sightings }));
      history.append(entry);
      host.emit({ type: "context_window", used: contextTokens(prefix, history.entries), size: window });
      signal.throwIfAborted();

      if (calls.length === 0) {
        if (inbox.length === 0) return this.#ending(step, round);
        continue;
      }
      const isWaiting = calls.every(({ toolName, input }) => tools.get(toolName)?.waits?.(input));
      const loop = isWaiting ? null : loops.see(entry);
      if (loop === "stop") return "loop";
      if (loop === "warn") history.append({ type: "user", content: [reminder(REPEATING)] });
      if (round >= this.setup.maxRounds) return "max_turns";
    }
  }

  /** Replaces history with a summary. The turn's own messages stay, and its last step if there is room. */
  async compact({ focus = "", keepLastStep = false } = {}): Promise<boolean> {
    const { history, host, prefix, sightings } = this.setup;
    const { entries } = history;
    const lastStep = entries.findLastIndex((entry) => entry.type === "step");
    const unanswered = entries.slice(lastStep + 1).filter((entry) => this.#requests.has(entry));
    const past = entries.filter((entry) => !unanswered.includes(entry));
    if (past.every(isSummary)) return false;

    const summary = await this.setup.summarize(past, focus);
    const window = await prefix.model.contextWindow();
    const answered = past.filter((entry) => this.#requests.has(entry));
    const recent = keepLastStep && answered.length > 0 ? entries.slice(lastStep, lastStep + 1) : [];
    const kept = [...answered, ...recent].filter((entry) => entryTokens(entry) <= window * KEPT_SHARE);
    const content = [
      ...(await this.setup.standingNotes()),
      reminder(SUMMARY_LEAD),
      textPart(`<summary>\n${summary}\n</summary>`),
    ];
    history.rewrite([{ type: "user", content, seen: sightings.all() }, ...kept.map(unbound), ...unanswered]);
    host.emit({ type: "notice", level: "info", text: "Earlier conversation was summarized to make room." });
    host.emit({ type: "context_window", used: contextTokens(prefix, history.entries), size: window });
    return true;
  }

  async #ask(): Promise<Step> {
    const { history, prefix } = this.setup;
    const used = contextTokens(prefix, history.entries);
    // A short history needs no look at the catalogue, which would delay the first token.
    if (
      used > compactionThreshold(MIN_CONTEXT_WINDOW) &&
      used > compactionThreshold(await prefix.model.contextWindow())
    ) {
      await this.compact({ keepLastStep: true });
    }
    const step = new Step(this.setup);
    try {
      await this.#request(step).catch(async (error: unknown) => {
        if (!isOverflow(error) || step.partial() || !(await this.compact())) throw error;
        await this.#request(step);
      });
      return step;
    } catch (error) {
      const partial = step.partial();
      if (partial) history.append(partial);
      throw error;
    }
  }

  async #request(step: Step): Promise<void> {
    const { history, host, prefix, plainModels } = this.setup;
    const reasoning = !plainModels.has(prefix.model.id);
    const attempt = (entries: readonly Entry[], reasoning: boolean): Promise<ModelError | null> =>
      step.request(entries, reasoning).then(
        () => null,
        (error: unknown) => (error instanceof ModelError && !step.partial() ? error : Promise.reject(error)),
      );
    const refusal = await attempt(history.entries, reasoning);
    if (!refusal) return;
    const refused = {
      entries: history.entries,
      own: this.#requests,
      reasoning,
      standingNotes: await this.setup.standingNotes(),
    };
    for (const repair of repairsFor(refusal.fault, refused)) {
      if (await attempt(repair.entries, repair.reasoning)) continue;
      for (const [at, entry] of repair.entries.entries()) {
        const original = history.entries[at];
        if (original && this.#requests.has(original)) this.#requests.add(entry);
      }
      history.rewrite(repair.entries);
      if (!repair.reasoning) plainModels.add(prefix.model.id);
      if (repair.notice) host.emit({ type: "notice", level: "warning", text: repair.notice });
      return;
    }
    throw refusal;
  }

  #ending({ reply }: Step, round: number): StopReason {
    if (reply.finish === "length") return "max_tokens";
    if (reply.finish === "content-filter") return "refused";
    if (round === 1 && !reply.text.trim()) {
      this.setup.host.emit({ type: "notice", level: "warning", text: "The model gave an empty reply." });
    }
    return "completed";
  }
}

function isOverflow(error: unknown): boolean {
  return error instanceof ModelError && error.fault.kind === "overflow";
}
