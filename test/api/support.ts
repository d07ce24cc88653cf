import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect } from "vitest";
import { startApp } from "@/test/support/app";
import { scriptedModel } from "@/test/support/stand-ins";

export async function startApi(options = {}) {
  const model = await scriptedModel();
  const app = await startApp({ ...options, env: { ...model.env, ...options.env } });

  async function call(method, path, body?) {
    const response = await app.fetch(path, { method, body: typeof body === "object" ? JSON.stringify(body) : body });
    return { status: response.status, ...(await response.json()) };
  }

  async function chat(body) {
    const answer = await call("POST", "/chat", body);
    expect(answer, answer.message).toMatchObject({ status: 200, code: "0000", success: true });
    return answer.data;
  }

  async function* events({ session_id, request_id }, headers = {}) {
    const query = request_id ? `?${new URLSearchParams({ request_id })}` : "";
    const { body } = await app.fetch(`/agent/progress/${session_id}${query}`, { headers });
    for await (const { id, data } of body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())) {
      yield { id, ...JSON.parse(data) };
    }
  }

  async function finished(sent, headers?) {
    const all = [];
    for await (const event of events(sent, headers)) all.push(event);
    return all;
  }

  /** Runs one request to its end. `request` is the last that the model received. */
  async function run(body) {
    const sent = await chat({ prompt: "hello", ...body });
    const all = await finished(sent);
    return { ...sent, events: all, end: all.at(-1), text: textOf(all), request: model.requests().at(-1) };
  }

  return { app, model, call, chat, events, finished, run };
}

export function textOf(events) {
  return events.map(({ subType, data }) => (subType === "agent_message_chunk" ? data.content.text : "")).join("");
}
