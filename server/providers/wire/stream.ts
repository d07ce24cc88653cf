import { STATUS_CODES } from "node:http";
import { StringDecoder } from "node:string_decoder";
import type { LanguageModelV3CallOptions, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { createParser } from "eventsource-parser";
import { outboundRequest } from "@/server/outbound";
import type { Provider, Wire } from "../types";

type TextDelta = Extract<LanguageModelV3StreamPart, { type: "text-delta" | "reasoning-delta" }>;

const BODILESS = new Set([204, 205, 304]);

/** Makes one model call through the format's SDK, and resolves when its stream has ended. */
export async function streamCall(
  wire: Wire,
  target: { provider: Provider; model: string },
  call: LanguageModelV3CallOptions,
  onPart: (part: LanguageModelV3StreamPart) => void,
): Promise<void> {
  const shortcut = wire.plainText && new Shortcut(wire.plainText, onPart);
  const connection = wire.connect(target.provider, target.model, (url, init) => send(String(url), init, shortcut));
  try {
    const { stream } = await connection.doStream({ ...call, includeRawChunks: shortcut !== undefined });
    for await (const part of stream) {
      shortcut?.sawFromSdk(part);
      if (part.type !== "raw") onPart(part);
    }
  } catch (error) {
    throw shortcut?.failure ?? error;
  }
}

/**
 * Nearly every event of a reply only adds to the text of the one before, and the SDK's chain of web streams and schemas
 * costs several times all the rest of a chunk's way to a browser. So once the SDK has caught up and has shown which part
 * it makes of such an event, those that follow become the same part here. Every other event is the SDK's.
 */
class Shortcut {
  /** What `onPart` threw, which the SDK would report as its own error. */
  failure: unknown;
  /** How many events the SDK has been given and has not yet begun to answer. */
  #behind = 0;
  /** The block that the SDK's last event added to, if it did nothing else. */
  #block: string | null = null;
  #pattern: TextDelta | null = null;

  constructor(
    private readonly plainText: NonNullable<Wire["plainText"]>,
    private readonly onPart: (part: LanguageModelV3StreamPart) => void,
  ) {}

  /** False if the event must go to the SDK. */
  take(data: string): boolean {
    const plain = this.#read(data);
    if (plain && this.#pattern && plain.block === this.#block) {
      try {
        this.onPart({ type: this.#pattern.type, id: this.#pattern.id, delta: plain.text });
      } catch (error) {
        this.failure = error;
        throw error;
      }
      return true;
    }
    this.#behind++;
    this.#block = plain?.block ?? null;
    this.#pattern = null;
    return false;
  }

  /** The SDK gives each event as a `raw` part, ahead of the parts that it makes of it. */
  sawFromSdk(part: LanguageModelV3StreamPart): void {
    if (part.type === "raw") this.#behind--;
    else if (this.#behind === 0 && (part.type === "text-delta" || part.type === "reasoning-delta"))
      this.#pattern = part;
  }

  #read(data: string): { block: string; text: string } | null {
    try {
      const plain = this.plainText(JSON.parse(data) as never);
      return typeof plain?.text === "string" && plain.text !== "" ? { block: plain.block, text: plain.text } : null;
    } catch {
      // The SDK says what is wrong with an event of another shape.
      return null;
    }
  }
}

/** The SDK's `fetch`. It follows no redirect, which would carry a key header to the new address. */
async function send(url: string, init: RequestInit | undefined, shortcut: Shortcut | undefined): Promise<Response> {
  const {
    statusCode: status,
    body,
    ...answer
  } = await outboundRequest(url, {
    method: "POST",
    headers: Object.fromEntries(new Headers(init?.headers)),
    body: init?.body as string,
    signal: init?.signal,
  });
  const headers = new Headers(Object.entries(answer.headers).map(([name, value]) => [name, String(value)]));
  const isEvents = status === 200 && headers.get("content-type")?.includes("text/event-stream");
  const forSdk = new ReadableStream<Uint8Array>({
    start(controller) {
      const pass = (bytes: Uint8Array): void => controller.enqueue(bytes);
      const feed = shortcut && isEvents ? sieve(shortcut, pass) : pass;
      body.on("error", (error) => controller.error(error));
      body.on("end", () => controller.close());
      body.on("data", (bytes: Buffer) => {
        try {
          feed(bytes);
        } catch (error) {
          body.destroy(error as Error);
        }
      });
    },
    cancel: () => void body.removeAllListeners("end").destroy(),
  });
  return new Response(BODILESS.has(status) ? null : forSdk, { status, statusText: STATUS_CODES[status], headers });
}

/** Passes on the events that the shortcut leaves, those of one read together. */
function sieve(shortcut: Shortcut, pass: (bytes: Uint8Array) => void): (bytes: Buffer) => void {
  const decoder = new StringDecoder();
  let left = "";
  const parser = createParser({
    onEvent({ data }) {
      if (!shortcut.take(data)) left += `data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
    },
  });
  return (bytes) => {
    parser.feed(decoder.write(bytes));
    if (left) pass(Buffer.from(left));
    left = "";
  };
}
