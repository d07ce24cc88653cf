import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Dialect } from "./endpoints";
import { hideKey } from "./hide-key";
import { Tally } from "./tally";

const cuts = fc.array(fc.nat(600), { maxLength: 12 });

function split(text: string, at: number[]) {
  const bytes = Buffer.from(text);
  const ends = [...at.toSorted((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

/** Each states 1,000 tokens in, of which 600 were cached, and 50 out, of which 20 were reasoning. */
const STREAMS: Record<Dialect, object[]> = {
  messages: [
    {
      type: "message_start",
      message: { usage: { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 1 } },
    },
    { type: "content_block_delta", delta: { type: "text_delta", text: '你好 "usage"' } },
    { type: "message_delta", usage: { input_tokens: null, output_tokens: 50 } },
    { type: "message_stop" },
  ],
  chat: [
    { choices: [{ delta: { content: "你好" } }], usage: null },
    {
      choices: [],
      usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 }, completion_tokens: 50 },
    },
  ],
  responses: [
    { type: "response.created", response: { usage: null } },
    {
      type: "response.incomplete",
      response: { usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 600 }, output_tokens: 50 } },
    },
  ],
  gemini: [
    { usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 4 } },
    {
      usageMetadata: {
        promptTokenCount: 1000,
        cachedContentTokenCount: 600,
        candidatesTokenCount: 30,
        thoughtsTokenCount: 20,
      },
    },
  ],
};

test.each(Object.entries(STREAMS))("a %s stream counts the same however it is cut", (dialect, events) => {
  const property = fc.property(cuts, fc.constantFrom("\n", "\r\n"), (at, eol) => {
    const tally = new Tally(dialect as Dialect, true);
    const stream = events.map((event) => `: ping${eol}data: ${JSON.stringify(event)}${eol}${eol}`).join("");
    for (const chunk of split(stream, at)) tally.feed(chunk);
    expect(tally.counts(() => 0, true)).toMatchObject({
      inputTokens: { total: 1000, cacheRead: 600 },
      outputTokens: { total: 50 },
    });
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a stream that is cut off before its counts is estimated", () => {
  const tally = new Tally("responses", true);
  tally.feed(Buffer.from(`data: {"type":"response.output_text.delta","delta":"${"word ".repeat(8)}"}\n\ndata: {"ty`));
  expect(tally.counts(() => 400, false)).toMatchObject({ inputTokens: { total: 100 }, outputTokens: { total: 10 } });
});

test("the key is hidden however the stream is cut, and every other byte is kept", async () => {
  const key = "sk-sk-secret";
  const pieces = fc.array(fc.constantFrom(key, "sk-", "sk-sk-sec", "你好", "\n"), { maxLength: 40 });
  const property = fc.asyncProperty(pieces, cuts, async (parts, at) => {
    const text = parts.join("");
    const chunks = (async function* () {
      yield* split(text, at);
    })();
    expect(String(await buffer(hideKey(chunks, key)))).toBe(text.replaceAll(key, "[key]"));
  });
  await fc.assert(property, { seed: 1 });
});
