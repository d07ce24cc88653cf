import { createParser, type EventSourceParser } from "eventsource-parser";
import type { TokenCounts } from "@/server/providers/types";
import { charsIn, tokensIn } from "../estimate";
import type { Dialect } from "./endpoints";

/** The most of one event, or of a reply that is not a stream, that is read for its counts. */
const MAX_READ_CHARS = 32 * 1024 * 1024;

type Fields = Record<string, unknown>;

interface Reader {
  /** The counts in one event or whole reply. Later ones replace earlier ones, field by field. */
  usage(event: Fields): unknown;
  /** The part of an event that holds generated text. */
  output(event: Fields): unknown;
  /** Whether its counts are final. */
  isLast(event: Fields): boolean;
  counts(usage: Fields): TokenCounts;
}

function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : [];
}

function sum(...values: unknown[]): number {
  return values.reduce<number>((total, value) => total + (typeof value === "number" && value > 0 ? value : 0), 0);
}

/** Cached and reasoning tokens are already part of OpenAI's two totals. */
function openAiCounts(input: unknown, details: unknown, output: unknown): TokenCounts {
  const { cached_tokens, cache_write_tokens } = fields(details);
  return {
    inputTokens: { total: sum(input), cacheRead: sum(cached_tokens), cacheWrite: sum(cache_write_tokens) },
    outputTokens: { total: sum(output) },
  };
}

const READERS: Record<Dialect, Reader> = {
  messages: {
    usage: (event) => event.usage ?? fields(event.message).usage,
    output: (event) => ({ ...fields(event.delta), type: null }),
    isLast: ({ type }) => type === "message_stop" || type === "message",
    counts(usage) {
      // The top-level counts leave out a compaction on the provider's side.
      const steps = [usage, ...list(usage.iterations).filter(({ type }) => type === "compaction")];
      const [cacheRead, cacheWrite] = [sum(usage.cache_read_input_tokens), sum(usage.cache_creation_input_tokens)];
      return {
        inputTokens: { total: sum(cacheRead, cacheWrite, ...steps.map((s) => s.input_tokens)), cacheRead, cacheWrite },
        outputTokens: { total: sum(...steps.map((step) => step.output_tokens)) },
      };
    },
  },
  chat: {
    usage: (event) => event.usage,
    output: (event) => list(event.choices).map((choice) => choice.delta ?? choice.message),
    isLast: (event) => event.object === "chat.completion" || event.done === true,
    counts: (usage) => openAiCounts(usage.prompt_tokens, usage.prompt_tokens_details, usage.completion_tokens),
  },
  responses: {
    usage: (event) => event.usage ?? fields(event.response).usage,
    output: (event) => event.delta ?? event.output,
    isLast: ({ type, usage }) => Boolean(usage) || /^response\.(completed|incomplete|failed)$/.test(String(type)),
    counts: (usage) => openAiCounts(usage.input_tokens, usage.input_tokens_details, usage.output_tokens),
  },
  gemini: {
    usage: (event) => event.usageMetadata,
    output: (event) => list(event.candidates).map(({ content }) => fields(content).parts),
    // Its stream has no closing event.
    isLast: () => false,
    counts: (usage) => ({
      inputTokens: { total: sum(usage.promptTokenCount), cacheRead: sum(usage.cachedContentTokenCount) },
      outputTokens: { total: sum(usage.candidatesTokenCount, usage.thoughtsTokenCount) },
    }),
  },
};

/** Reads what a call used from its reply, as the reply passes by. */
export class Tally {
  /** True once nothing that follows can change the counts. */
  isFinal = false;
  readonly #reader: Reader;
  readonly #decoder = new TextDecoder();
  readonly #events: EventSourceParser | null;
  readonly #usage: Fields = {};
  #body = "";
  #outputChars = 0;
  #overflowed = false;

  constructor(dialect: Dialect, isStream: boolean) {
    this.#reader = READERS[dialect];
    this.#events = isStream
      ? createParser({
          maxBufferSize: MAX_READ_CHARS,
          onEvent: ({ data }) => this.#read(data === "[DONE]" ? '{"done":true}' : data),
          onError: ({ type }) => {
            this.#overflowed ||= type === "max-buffer-size-exceeded";
          },
        })
      : null;
  }

  feed(bytes: Uint8Array): void {
    if (this.#overflowed) return;
    const text = this.#decoder.decode(bytes, { stream: true });
    if (this.#events) this.#events.feed(text);
    else this.#body += text;
    this.#overflowed ||= this.#body.length > MAX_READ_CHARS;
  }

  /** What the provider has not counted, as in a reply that was cut off, is estimated from the length of the text. */
  counts(requestChars: () => number, isWhole: boolean): TokenCounts {
    if (!this.#events) this.#read(this.#body);
    else if (!this.#overflowed && !this.isFinal) this.#events.feed("\n\n");
    const { inputTokens, outputTokens } = this.#reader.counts(this.#usage);
    const isCounted = (isWhole || this.isFinal) && inputTokens.total;
    return {
      inputTokens: { ...inputTokens, total: inputTokens.total || tokensIn(requestChars()) },
      outputTokens: isCounted
        ? outputTokens
        : { total: Math.max(outputTokens.total ?? 0, tokensIn(this.#outputChars)) },
    };
  }

  #read(json: string): void {
    let parsed: unknown;
    try {
      parsed = JSON.parse(json);
    } catch {
      return;
    }
    // Asked for a stream without `alt=sse`, Gemini sends a list of events.
    for (const event of list([parsed].flat())) {
      const stated = Object.entries(fields(this.#reader.usage(event))).filter(([, value]) => value !== null);
      Object.assign(this.#usage, Object.fromEntries(stated));
      this.#outputChars += charsIn(this.#reader.output(event));
      this.isFinal ||= this.#reader.isLast(event);
    }
  }
}
