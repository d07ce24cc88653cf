import { setTimeout as delay } from "node:timers/promises";
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { AgentError } from "@/lib/errors";
import { diagnose, type Fault } from "@/server/providers/faults";
import type { CallTuning, Model } from "@/server/providers/types";
import type { AgentHost } from "../types";
import type { Reply } from "./reply";

const RETRIES: Partial<Record<Fault["kind"], number>> = { busy: 5, broken: 2 };
const FIRST_WAIT_MS = 500;
/** Asked to wait longer, we tell the person instead. */
const MAX_WAIT_MS = 120_000;

export class ModelError extends AgentError {
  constructor(readonly fault: Fault) {
    super(fault.failure);
  }
}

export interface ModelCall {
  model: Model;
  call: LanguageModelV3CallOptions;
  tuning: CallTuning;
  signal: AbortSignal;
  host: Pick<AgentHost, "emit">;
  /** Called before each attempt. */
  newReply(): Reply;
  /** Whether the reply's text is shown as it arrives. It cannot be taken back, so it rules out a retry. */
  shown: boolean;
}

/** Calls the model, waiting out faults that pass. Rejects with a `ModelError`, or with the reason for a stop. */
export async function callModel({ model, call, tuning, signal, host, newReply, shown }: ModelCall): Promise<Reply> {
  for (let attempt = 0; ; attempt++) {
    const reply = newReply();
    try {
      await reply.receive(model, call, tuning, signal);
      return reply;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AgentError) throw error;
      const fault = diagnose(error, model.provider);
      const retries = RETRIES[fault.kind] ?? 0;
      if (attempt >= retries || (shown && reply.text.trim())) throw new ModelError(fault);
      // The random part keeps sessions that failed together from coming back together.
      const wait = fault.retryAfterMs ?? FIRST_WAIT_MS * 2 ** attempt * (1 + Math.random() / 4);
      if (wait > MAX_WAIT_MS) {
        const advice = `The provider asks to wait ${Math.ceil(wait / 60_000)} minutes. Do so, or pick another model.`;
        throw new ModelError({ ...fault, failure: { ...fault.failure, advice } });
      }
      for (let left = wait; left > 0; left -= 1000) {
        const text = `Retry ${attempt + 1} of ${retries} in ${Math.ceil(left / 1000)} s. ${fault.failure.message}`;
        host.emit({ type: "progress", text });
        await delay(Math.min(left, 1000), null, { signal });
      }
      host.emit({ type: "progress", text: null });
    }
  }
}

/** Reports what a reply cost. */
export async function account(model: Model, { usage }: Reply, host: Pick<AgentHost, "emit">): Promise<void> {
  const [inputTokens, outputTokens] = [usage?.inputTokens.total ?? 0, usage?.outputTokens.total ?? 0];
  if (!usage || inputTokens + outputTokens === 0) return;
  host.emit({ type: "usage", usage: { inputTokens, outputTokens, costUsd: await model.cost(usage) } });
}
