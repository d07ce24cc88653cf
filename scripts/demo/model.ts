import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { type Message, reply } from "./script";

export const MODEL = "scripted-demo";
/** Slow enough to see the reply stream. */
const WORD_MS = 15;

/** Serves the script on loopback in the chat completions format, and resolves to its address. */
export async function serveScript(): Promise<string> {
  const server = createServer((request, response) => {
    answer(request, response).catch((error) => response.destroy(error));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method === "GET") return void response.end(JSON.stringify({ data: [{ id: MODEL }] }));
  const { messages } = (await json(request)) as { messages: Message[] };
  const { text, calls = [] } = reply(messages);
  const send = (delta: object, finish_reason: string | null = null): void =>
    void response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);

  response.setHeader("content-type", "text/event-stream");
  for (const content of text.split(/(?<= )/)) {
    send({ content });
    await delay(WORD_MS);
  }
  for (const [index, { name, input }] of calls.entries()) {
    send({ tool_calls: [{ index, id: randomUUID(), function: { name, arguments: JSON.stringify(input) } }] });
  }
  send({}, calls.length > 0 ? "tool_calls" : "stop");
  response.end("data: [DONE]\n\n");
}
