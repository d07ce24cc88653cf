import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { DEFAULT_REPLY, startModel, TITLE } from "./model";

const formats = {
  anthropic: (url: string) => createAnthropic({ apiKey: "dummy", baseURL: `${url}/v1` })("claude-sonnet-4-5"),
  chat: (url: string) => createOpenAI({ apiKey: "dummy", baseURL: `${url}/v1` }).chat("gpt-5"),
  responses: (url: string) => createOpenAI({ apiKey: "dummy", baseURL: `${url}/v1` }).responses("gpt-5"),
  gemini: (url: string) => createGoogleGenerativeAI({ apiKey: "dummy", baseURL: `${url}/v1beta` })("gemini-2.5-pro"),
};

test.each(Object.entries(formats))("the scripted model plays a turn in the %s format", async (_, connect) => {
  const scripted = await startModel();
  onTestFinished(scripted.stop);
  const model = connect(scripted.url);
  const hold = scripted.hold();
  scripted.reply(
    "add up",
    { text: "Adding. ", tools: [{ name: "add", input: { a: 2 } }] },
    { text: "First half. ", hold, rest: "Second half, which is longer." },
  );
  const add = tool({ inputSchema: z.object({ a: z.number() }), execute: async ({ a }) => `sum ${a + 1}` });
  const providerOptions = { openai: { store: false } };
  const turn = streamText({
    model,
    prompt: "please add up",
    tools: { add },
    stopWhen: stepCountIs(3),
    providerOptions,
  });
  let shown = "";
  const finished = (async () => {
    for await (const chunk of turn.textStream) shown += chunk;
  })();
  await hold.reached;
  await expect.poll(() => shown).toBe("Adding. First half. ");
  hold.release();
  await finished;
  expect(shown).toBe("Adding. First half. Second half, which is longer.");
  expect(scripted.requests("add up").map((request) => request.toolResults.join())).toEqual([
    "",
    expect.stringContaining("sum 3"),
  ]);

  scripted.reply("busy", { error: { status: 429, times: 1 }, text: "Second try" });
  await expect(generateText({ model, prompt: "busy", maxRetries: 0 })).rejects.toMatchObject({ statusCode: 429 });
  expect((await generateText({ model, prompt: "busy" })).text).toBe("Second try");
  expect((await generateText({ model, prompt: "anything" })).text).toBe(DEFAULT_REPLY);
  expect((await generateText({ model, system: "Write a title.", prompt: "busy" })).text).toBe(TITLE);
  expect(scripted.requests("busy")).toHaveLength(2);

  scripted.reply("drop", { text: "Partial", rest: " never sent", cut: true });
  await expect(Promise.resolve(streamText({ model, prompt: "drop", onError() {} }).text)).rejects.toThrow();
});
