import { nanoid } from "nanoid";
import type { ModelParams } from "@/server/providers/types";
import type { AgentHost } from "../types";
import type { Entry, ReplyPart, StepEntry } from "./entries";
import { callModel } from "./model-call";
import { Reply } from "./reply";
import { type Prefix, toPrompt } from "./request";
import { type Call, parseCall } from "./tool-round";
import type { Tool } from "./tools/types";

export interface StepSetup {
  prefix: Prefix;
  tools: Map<string, Tool>;
  params: ModelParams;
  sessionId: string;
  host: AgentHost;
  signal: AbortSignal;
  /** Called whenever a piece of the answer has been shown. */
  onOutput(): void;
}

/** One answer from the model, shown as it arrives. */
export class Step {
  #reply = new Reply();
  /** Cards opened while their arguments stream in. Providers reuse call ids, so each card has its own. */
  #cards: { callId: string; cardId: string }[] = [];

  constructor(private readonly setup: StepSetup) {}

  get reply(): Reply {
    return this.#reply;
  }

  /** May be called again after a failure, with a changed history. */
  async request(entries: readonly Entry[], reasoning: boolean): Promise<void> {
    const { prefix, params, sessionId, host, signal } = this.setup;
    await callModel({
      model: prefix.model,
      call: { prompt: toPrompt(prefix, entries), tools: prefix.tools.length > 0 ? prefix.tools : undefined },
      tuning: { params, cacheKey: sessionId, reasoning },
      signal,
      host,
      newReply: () => this.#newReply(),
      shown: true,
    });
  }

  /** The finished reply as it enters history, still without results, and the calls to run. */
  finish(): { entry: StepEntry; calls: Call[] } {
    const calls: Call[] = [];
    const content = this.#reply.blocks.flatMap((block): ReplyPart[] => {
      const providerOptions = block.providerMetadata;
      if (block.type !== "tool-call") {
        const isKept = block.text.trim() || (block.type === "reasoning" && providerOptions);
        return isKept ? [{ type: block.type, text: block.text, providerOptions }] : [];
      }
      const at = this.#cards.findIndex((card) => card.callId === block.toolCallId);
      const call = parseCall(block, at < 0 ? nanoid() : (this.#cards.splice(at, 1)[0]?.cardId ?? ""));
      calls.push(call);
      // A made-up name that breaks the providers' rule for names would fail every later request.
      const toolName = call.toolName.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
      return [{ type: "tool-call", toolCallId: block.toolCallId, toolName, input: call.input ?? {}, providerOptions }];
    });
    this.#closeCards();
    const { usage } = this.#reply;
    const tokens = usage?.inputTokens.total ? usage.inputTokens.total + (usage.outputTokens.total ?? 0) : null;
    return { entry: this.#entry(content, tokens), calls };
  }

  /** What was shown of a reply that did not finish. Its calls never ran, so they are left out. */
  partial(): StepEntry | null {
    const { text } = this.#reply;
    return text.trim() ? this.#entry([{ type: "text", text }], null) : null;
  }

  #entry(content: ReplyPart[], tokens: number | null): StepEntry {
    return { type: "step", binding: this.setup.prefix.binding, content, results: [], seen: [], tokens };
  }

  #newReply(): Reply {
    const { host, tools, onOutput } = this.setup;
    const messageId = nanoid();
    this.#closeCards();
    this.#reply = new Reply({
      onText(type, text) {
        host.emit({ type: type === "text" ? "text" : "thought", text, messageId });
        onOutput();
      },
      onCallStart: (callId, title) => {
        const cardId = nanoid();
        this.#cards.push({ callId, cardId });
        host.emit({ type: "tool", call: { id: cardId, title, kind: tools.get(title)?.kind, status: "pending" } });
        onOutput();
      },
    });
    return this.#reply;
  }

  #closeCards(): void {
    for (const { cardId } of this.#cards.splice(0)) {
      this.setup.host.emit({ type: "tool", call: { id: cardId, status: "cancelled" } });
    }
  }
}
