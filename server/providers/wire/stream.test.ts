import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { loadWire } from "./index";
import { streamCall } from "./stream";

const call = { prompt: [{ role: "user", content: [{ type: "text", text: "Hi" }] }] };
const chunk = (delta, choice = {}, rest = {}) => ({ id: "c", choices: [{ index: 0, delta, ...choice }], ...rest });
const block = (index, delta) => ({ type: "content_block_delta", index, delta });
const item = (id) => ({ type: "response.output_item.added", output_index: 0, item: { type: "message", id } });

/** For each format: how a reply opens, and the events that may follow, the plainest first. */
const FORMATS = {
  "openai-compatible": {
    opening: [chunk({ role: "assistant", content: "" })],
    events: (text) => [
      chunk({ content: text }, { finish_reason: null }, { usage: null }),
      chunk({ content: null, reasoning_content: text }),
      chunk({ content: text, reasoning: text }),
      chunk({ content: [{ type: "text", text }] }),
      chunk({ content: text }, {}, { usage: { prompt_tokens: 1, completion_tokens: text.length } }),
      chunk({ content: text }, { finish_reason: "stop" }),
      chunk({ content: text, tool_calls: [{ index: 0, id: "t", function: { name: "f", arguments: "" } }] }),
      { error: { message: text } },
      { choices: [] },
    ],
  },
  anthropic: {
    opening: [
      { type: "message_start", message: { id: "m", usage: { input_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
    ],
    events: (text) => [
      block(1, { type: "text_delta", text }),
      block(2, { type: "text_delta", text }),
      block(0, { type: "thinking_delta", thinking: text }),
      block(0, { type: "signature_delta", signature: text }),
      { type: "ping" },
    ],
  },
  openai: {
    opening: [item("a")],
    events: (text) => [
      { type: "response.output_text.delta", item_id: "a", delta: text },
      { type: "response.output_text.delta", item_id: "b", delta: text },
      item("b"),
    ],
  },
};

/** Answers each request with `serve.pieces`, a turn of the event loop apart, so that each is read by itself. */
async function startProvider() {
  const serve = { pieces: [], provider: { url: "", apiKey: "dummy" } };
  const server = createServer(async (_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const piece of serve.pieces) {
      await new Promise((resolve) => response.write(piece, resolve));
      await setImmediate();
    }
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  serve.provider.url = `http://127.0.0.1:${server.address().port}`;
  return serve;
}

test.each(Object.keys(FORMATS))("%s: the parts are the SDK's own, however the stream is cut", async (format) => {
  const [wire, serve] = await Promise.all([loadWire(format), startProvider()]);
  const { opening, events } = FORMATS[format];
  const step = fc.record({
    kind: fc.oneof(fc.constant(0), fc.nat(events("").length - 1)),
    text: fc.oneof(fc.string({ unit: "grapheme", maxLength: 4 }), fc.constant("a\n\ndata: b")),
    cut: fc.nat(300),
    ending: fc.constantFrom("\n\n", "\r\n\r\n", "\n\n: comment\n\n"),
  });
  const comparable = (parts) => JSON.stringify(parts, (key, value) => (key === "timestamp" ? undefined : value));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25, size: "max" }), async (steps) => {
      serve.pieces = [
        opening.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
        ...steps.flatMap(({ kind, text, cut, ending }) => {
          const bytes = Buffer.from(`data: ${JSON.stringify(events(text)[kind])}${ending}`);
          return cut < bytes.length ? [bytes.subarray(0, cut + 1), bytes.subarray(cut + 1)] : [bytes];
        }),
      ];
      const [ours, theirs] = [[], []];
      await streamCall(wire, { provider: serve.provider, model: "m" }, call, (part) => ours.push(part));
      for await (const part of (await wire.connect(serve.provider, "m", fetch).doStream(call)).stream)
        theirs.push(part);
      expect(comparable(ours)).toBe(comparable(theirs));
    }),
    { seed: 11, numRuns: 20 },
  );
});

test("plain text passes the SDK by once it has caught up, and an error in its reader ends the call", async () => {
  const wire = await loadWire("openai-compatible");
  let forSdk = "";
  const tapped = {
    ...wire,
    connect: (provider, model, send) =>
      wire.connect(provider, model, async (...request) => {
        const response = await send(...request);
        const tap = new TransformStream({
          transform(bytes, stream) {
            forSdk += Buffer.from(bytes);
            stream.enqueue(bytes);
          },
        });
        return new Response(response.body.pipeThrough(tap), response);
      }),
  };
  // Each chunk is sent only when the one before has arrived.
  const words = ["first", "second", "third"];
  let sendNext;
  const server = createServer((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    sendNext = () => response.write(`data: ${JSON.stringify(chunk({ content: words.shift() }))}\n\n`);
    sendNext();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const provider = { url: `http://127.0.0.1:${server.address().port}` };
  const enough = new Error("Enough");
  const streaming = streamCall(tapped, { provider, model: "m" }, call, (part) => {
    if (part.delta === "third") throw enough;
    if (part.delta) sendNext();
  });
  await expect(streaming).rejects.toBe(enough);
  expect(forSdk.match(/first|second|third/g)).toEqual(["first"]);
});
