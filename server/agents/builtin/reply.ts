import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import type { CallTuning, Model } from "@/server/providers/types";

/** Long enough for a model that thinks in silence, or a local one that reads a large prompt. */
const STALL_SECONDS = 280;
/** Several times the longest reply that any model can give. */
const MAX_REPLY_CHARS = 4_000_000;

interface TextBlock {
  type: "text" | "reasoning";
  text: string;
  providerMetadata?: SharedV3ProviderMetadata;
}

export interface ReplyListener {
  onText(type: TextBlock["type"], text: string): void;
  onCallStart(id: string, toolName: string): void;
}

/** One streamed answer. What has arrived stays readable after a failure. */
export class Reply {
  readonly blocks: (TextBlock | LanguageModelV3ToolCall)[] = [];
  usage: LanguageModelV3Usage | null = null;
  finish: LanguageModelV3FinishReason["unified"] | null = null;
  readonly #open = new Map<string, TextBlock>();
  #size = 0;

  constructor(private readonly listener?: ReplyListener) {}

  get text(): string {
    return this.blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  }

  /** Rejects unless the provider finished its answer. */
  async receive(model: Model, call: LanguageModelV3CallOptions, tuning: CallTuning, stop: AbortSignal): Promise<void> {
    stop.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort(stop.reason);
    const seconds = tuning.params.stream_timeout ?? STALL_SECONDS;
    const stall = setTimeout(() => request.abort(new Error(`nothing arrived for ${seconds} seconds`)), seconds * 1000);
    stop.addEventListener("abort", abort);
    try {
      await model.stream({ ...call, abortSignal: request.signal }, tuning, (part) => {
        request.signal.throwIfAborted();
        stall.refresh();
        this.#take(part);
      });
      if (this.finish === null) throw new Error("the stream ended before the reply did");
    } catch (error) {
      const reason = request.signal.aborted ? request.signal.reason : error;
      request.abort();
      throw reason;
    } finally {
      clearTimeout(stall);
      stop.removeEventListener("abort", abort);
    }
  }

  #take(part: LanguageModelV3StreamPart): void {
    if ("delta" in part) this.#size += part.delta.length;
    if (this.#size > MAX_REPLY_CHARS) throw new Error("it grew beyond 4,000,000 characters");
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        this.#extend("text", part);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        this.#extend("reasoning", part);
        break;
      case "tool-input-start":
        this.listener?.onCallStart(part.id, part.toolName);
        break;
      case "tool-call":
        this.blocks.push(part);
        break;
      case "finish":
        this.usage = part.usage;
        if (part.finishReason.unified === "error") throw new Error(part.finishReason.raw ?? "the provider gave up");
        // The SDK closes a stream that simply stopped with "other" and no reason from the provider.
        if (part.finishReason.unified !== "other" || part.finishReason.raw) this.finish = part.finishReason.unified;
        break;
      case "error":
        throw part.error;
    }
  }

  #extend(
    type: TextBlock["type"],
    part: { type: string; id: string; delta?: string; providerMetadata?: SharedV3ProviderMetadata },
  ): void {
    const key = type + part.id;
    let block = this.#open.get(key);
    if (!block) {
      block = { type, text: "" };
      this.#open.set(key, block);
      this.blocks.push(block);
    }
    if (part.providerMetadata) block.providerMetadata = part.providerMetadata;
    if (part.delta) {
      block.text += part.delta;
      this.listener?.onText(type, part.delta);
    }
    if (part.type.endsWith("-end")) this.#open.delete(key);
  }
}
