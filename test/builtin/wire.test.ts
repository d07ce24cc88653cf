import { text as readText } from "node:stream/consumers";
import sharp from "sharp";
import { expect, test } from "vitest";
import type { WireFormat } from "@/server/providers/types";
import { serveOnLoopback } from "@/test/support/stand-ins";
import { openChat, replyOf } from "../support/chat";
import { call, setUp } from "./support";

const KEY = "key-for-this-test";

const FORMATS = [
  {
    format: "anthropic",
    name: "claude-sonnet-5-5",
    path: "/v1/messages",
    headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
    body: { thinking: { type: "adaptive", display: "summarized" }, system: [{ cache_control: { type: "ephemeral" } }] },
    params: { reasoning_effort: "low" },
    tuned: { output_config: { effort: "low" } },
    history: "messages",
  },
  {
    format: "openai",
    name: "gpt-6.1-sol",
    path: "/v1/responses",
    headers: { authorization: `Bearer ${KEY}` },
    body: { store: false, include: ["reasoning.encrypted_content"], prompt_cache_key: expect.any(String) },
    params: { reasoning_effort: "low" },
    tuned: { reasoning: { effort: "low" } },
    history: "input",
  },
  {
    format: "openai-compatible",
    name: "qwen3:8b",
    path: "/v1/chat/completions",
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: "qwen3:8b", stream_options: { include_usage: true } },
    params: { reasoning_effort: "low", temperature: 0.2, top_p: 0.9 },
    tuned: { reasoning_effort: "low", temperature: 0.2, top_p: 0.9 },
    history: "messages",
  },
  {
    format: "google",
    name: "gemini-3.8-flash",
    path: "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
    headers: { "x-goog-api-key": KEY },
    body: { generationConfig: { thinkingConfig: { includeThoughts: true } } },
    params: { thinking_budget: 512, temperature: 0.2 },
    tuned: { generationConfig: { temperature: 0.2, thinkingConfig: { thinkingBudget: 512 } } },
    history: "contents",
  },
];

/** Adds a kind to the registry, as a plugin would, and returns the id of one of its models. */
function plugIn(app, format: string, url: string, name: string): string {
  Object.assign(app.services.config.env, { TEST_KEY: KEY, TEST_URL: `${url}/v1` });
  app.services.providers.register({
    id: `my-${format}`,
    name: format,
    format: () => format as WireFormat,
    usualUrl: null,
    needsKey: true,
    variables: { key: "TEST_KEY", baseUrl: "TEST_URL" },
  });
  return `my-${format}:${name}`;
}

const event = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

/** A cache mark moves forward with each request, and is no part of what is cached. */
const unmarked = (value) => JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));

test.for(FORMATS)("$format: reasoning, calls, pictures, usage, a stable prefix and a cut stream", async (wire) => {
  const picture = await sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const { app, model, agentWith } = await setUp({ files: { "a.txt": "界", "a.png": picture } });
  const modelId = plugIn(app, wire.format, model.url, wire.name);
  const chat = openChat(app, { model: modelId });

  const tools = [call("read_file", { path: "a.txt" }), call("read_file", { path: "a.png" })];
  model.reply(
    "look",
    { reasoning: "Hmm", text: "Reading. ", tools },
    { text: "界🙂", usage: { input: 1000, output: 20 } },
  );
  const turn = await chat.say("look");
  expect(turn.outcome).toEqual({ reason: "completed" });
  expect(turn.parts).toMatchObject([
    { type: "thought", text: "Hmm" },
    { type: "text", text: "Reading. " },
    { type: "tool", title: "Read a.txt", status: "completed" },
    { type: "tool", title: "Read a.png", status: "completed" },
    { type: "text", text: "界🙂" },
  ]);
  expect(turn.usage.inputTokens).toBeGreaterThanOrEqual(1100);

  model.reply("cut", { text: "Half", cut: true, rest: " never" });
  const cut = await chat.say("cut");
  expect([replyOf(cut), cut.outcome.failure.message]).toEqual(["Half", expect.stringContaining("broke off")]);
  expect((await chat.say("next")).outcome).toEqual({ reason: "completed" });

  const requests = model.requests();
  expect(requests).toHaveLength(4);
  expect(requests[0]).toMatchObject({ path: wire.path, headers: wire.headers, body: wire.body });
  expect(requests[1].toolResults[0]).toContain("界");
  expect(requests[1].raw).toContain(picture.toString("base64"));
  for (const [at, { body }] of requests.slice(1).entries()) {
    const before = requests[at].body;
    const kept = body[wire.history].slice(0, before[wire.history].length);
    expect(unmarked({ ...body, [wire.history]: kept })).toBe(unmarked(before));
  }

  await (await agentWith({ modelParams: wire.params }, modelId))("tuned");
  expect(model.requests("tuned")[0].body).toMatchObject(wire.tuned);
});

test("a session changes provider between turns, without the other's reasoning or call ids", async () => {
  const { app, model, chat } = await setUp();
  model.reply("look", { reasoning: "Signed thought", tools: [call("list_files")] }, "Done");
  await chat.say("look");
  expect(model.requests().at(-1).raw).toMatch(/"thinking":"Signed thought","signature":"\S/);

  const config = { model: plugIn(app, "openai-compatible", model.url, "other") };
  await app.api.sessions.configure.mutate({ sessionId: chat.sessionId, config });
  model.reply("malformed", { tools: [call("read_file", '{"path": "a')] }, "Sorry");
  await chat.say("malformed");
  const last = model.requests().at(-1);
  expect(last.model).toBe("other");
  expect(last.messages.flatMap(({ toolCalls }) => toolCalls)).toEqual(["list_files", "read_file"]);
  expect(last.raw).not.toMatch(/Signed thought|toolu_/);
  expect(last.toolResults).toEqual([expect.stringContaining("not a valid JSON object")]);
});

test("a stream that ends quietly, or holds an error, is never taken for a finished reply", async () => {
  const start = event("message_start", { message: { id: "m", model: "m", usage: { input_tokens: 1 } } });
  const text =
    event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }) +
    event("content_block_delta", { index: 0, delta: { type: "text_delta", text: "Half" } });
  const bodies = {
    "/v1/messages": [
      start + event("error", { error: { type: "overloaded_error", message: "Overloaded" } }),
      start + text,
    ],
    "/v1/responses": [
      event("response.output_item.added", { output_index: 0, item: { type: "message", id: "m" } }) +
        event("response.output_text.delta", { item_id: "m", delta: "Half" }),
    ],
    "/v1/chat/completions": ['data: {"choices":[{"delta":{"content":"Half"}}]}\n\n'],
    [FORMATS[3].path]: ['data: {"candidates":[{"content":{"parts":[{"text":"Half"}]}}]}\n\n'],
  };
  const url = await serveOnLoopback((request, response) => response.end(bodies[request.url]?.shift()));
  const { app } = await setUp({ env: { WHEELHOUSE_SMALL_MODEL: "anthropic:small" } });
  for (const { format, name } of FORMATS) {
    const turn = await openChat(app, { model: plugIn(app, format, url, name) }).say("hello");
    expect([replyOf(turn), turn.outcome.failure?.message], format).toEqual([
      "Half",
      expect.stringContaining("broke off"),
    ]);
  }
});

test("signed and encrypted reasoning goes back to the provider that made it, also after a restart", async () => {
  const thought = { type: "reasoning", id: "rs_1", encrypted_content: "SEALED" };
  const item = {
    type: "function_call",
    id: "fc_1",
    call_id: "c1",
    name: "list_files",
    arguments: "{}",
    status: "completed",
  };
  const completed = event("response.completed", { response: { usage: { input_tokens: 1, output_tokens: 1 } } });
  const gemini = (parts) =>
    `data: ${JSON.stringify({ candidates: [{ content: { parts }, finishReason: "STOP" }] })}\n\n`;
  const items = [thought, item].flatMap((item, output_index) =>
    ["added", "done"].map((stage) => event(`response.output_item.${stage}`, { output_index, item })),
  );
  const replies = {
    openai: [items.join("") + completed, completed],
    google: [gemini([{ functionCall: { name: "list_files", args: {} }, thoughtSignature: "SEALED" }]), gemini([])],
  };
  const bodies = [];
  const url = await serveOnLoopback(async (request, response) => {
    const body = await readText(request);
    bodies.push(body);
    response.end(replies[request.url === "/v1/responses" ? "openai" : "google"][body.includes("a.txt") ? 1 : 0]);
  });
  const { app } = await setUp({ files: { "a.txt": "" }, env: { WHEELHOUSE_SMALL_MODEL: "anthropic:small" } });
  for (const [{ format, name }, field] of [
    [FORMATS[1], "encrypted_content"],
    [FORMATS[3], "thoughtSignature"],
  ] as const) {
    const chat = openChat(app, { model: plugIn(app, format, url, name) });
    await chat.say("list");
    await app.restart();
    plugIn(app, format, url, name);
    expect((await chat.say("again")).outcome).toEqual({ reason: "completed" });
    expect(bodies.splice(0).map((body) => body.includes(`"${field}":"SEALED"`))).toEqual([false, true, true]);
  }
});
