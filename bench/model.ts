import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { now } from "./stats";

export interface BenchModel {
  url: string;
  stop(): void;
}

/** The message that asks the model for `chunks` chunks at `perSecond` (0: at once). The reply starts with `reply<tag>`. */
export function script(tag: string, chunks: number, perSecond: number): string {
  return `script ${tag} ${chunks} ${perSecond}`;
}

/** Each chunk carries the time it was sent, as `T<ms>T`. */
export const STAMP = /T(\d{13}\.\d)T/g;

/** With this tag each chunk is its own number, as `N<index>N`. */
export const COUNTING = "counting";
export const COUNT = /N(\d+)N/g;

/** With this tag the model first runs a command that prints 20 MB, and replies once it is shown the end of that. */
export const LOUD = "loud";
const LOUD_LINES = 2_640_000;
const LOUD_CALL = {
  index: 0,
  id: "loud",
  type: "function",
  function: { name: "bash", arguments: JSON.stringify({ command: `seq 1 ${LOUD_LINES}` }) },
};

/** How each copy of a turn ends, followed by its number from 1. Only the last shows that a session has opened. */
export const LAST_WORDS = "endofturn";

export function numberEnding(json: string, turn: number): string {
  return json.replaceAll("ends0", `${LAST_WORDS}${turn}`);
}

/** Markdown that keeps a renderer busy: paragraphs, emphasis, lists and code blocks. */
function filler(index: number): string {
  const place = index % 40;
  if (place === 9 || place === 19) return " the end of a paragraph.\n\n";
  if (place === 29) return " the last item.\n\n```ts\n";
  if (place === 39) return " // the last line\n```\n\n";
  if (place >= 30) return ` const value${index} = compute(${index});\n`;
  return place >= 20 ? ` item ${index} with \`code\` in it\n- ` : ` words of **chunk ${index}** and more, `;
}

/** An instant model that speaks OpenAI's chat completions on loopback. */
export async function startBenchModel(): Promise<BenchModel> {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.end(JSON.stringify({ data: [{ id: "bench" }] }));
    const body: { messages: unknown[]; tools?: unknown[] } = JSON.parse(await text(request));
    const messages = JSON.stringify(body.messages);
    const wanted = [...messages.matchAll(/script (\w+) (\d+) (\d+)/g)].at(-1);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const callsTool = body.tools && wanted?.[1] === LOUD && !messages.includes(String(LOUD_LINES - 1));
    if (callsTool) send(response, { role: "assistant", tool_calls: [LOUD_CALL] });
    // A request without tools asks for a title.
    else if (body.tools && wanted) await stream(response, wanted[1] ?? "", Number(wanted[2]), Number(wanted[3]));
    else send(response, { content: "Benchmark" });
    send(response, {}, callsTool ? "tool_calls" : "stop");
    response.end("data: [DONE]\n\n");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}

async function stream(response: ServerResponse, tag: string, chunks: number, perSecond: number): Promise<void> {
  const start = now();
  send(response, { role: "assistant", content: `reply${tag} ` });
  for (let index = 0; index < chunks && !response.destroyed; index++) {
    const wait = perSecond ? start + ((index + 1) * 1000) / perSecond - now() : 0;
    if (wait > 0) await delay(wait);
    send(response, { content: tag === COUNTING ? `N${index}N ` : `T${now().toFixed(1)}T${filler(index)}` });
  }
  send(response, { content: `\n\nend${tag}` });
}

function send(response: ServerResponse, delta: object, finish: string | null = null): void {
  const usage = finish ? { prompt_tokens: 100, completion_tokens: 100, total_tokens: 200 } : undefined;
  const chunk = {
    id: "bench",
    object: "chat.completion.chunk",
    created: 0,
    model: "bench",
    usage,
    choices: [{ index: 0, delta, finish_reason: finish }],
  };
  response.write(`data: ${JSON.stringify(chunk)}\n\n`);
}
