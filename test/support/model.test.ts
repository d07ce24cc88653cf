import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { expect, onTestFinished, test } from "vitest";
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
  const user = (text: string) => ({ role: "user", content: [{ type: "text", text }] });
  const call = { toolCallId: "call", toolName: "add" };
  let shown = "";
  async function play(...prompt) {
    shown = "";
    const parts = [];
    for await (const part of (await model.doStream({ prompt, providerOptions: { openai: { store: false } } })).stream) {
      if (part.type === "text-delta") shown += part.delta;
      parts.push(part);
    }
    return { text: shown, calls: parts.filter(({ type }) => type === "tool-call") };
  }

  expect(await play(user("please add up"))).toMatchObject({
    text: "Adding. ",
    calls: [{ toolName: "add", input: '{"a":2}' }],
  });
  const second = play(
    user("please add up"),
    {
      role: "assistant",
      content: [
        { type: "text", text: "Adding. " },
        { type: "tool-call", ...call, input: { a: 2 } },
      ],
    },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: "sum 3" } }] },
  );
  await hold.reached;
  await expect.poll(() => shown).toBe("First half. ");
  hold.release();
  expect((await second).text).toBe("First half. Second half, which is longer.");
  expect(scripted.requests("add up").map(({ toolResults }) => toolResults.join())).toEqual([
    "",
    expect.stringContaining("sum 3"),
  ]);

  scripted.reply("busy", { error: { status: 429, times: 1 }, text: "Second try" });
  await expect(play(user("busy"))).rejects.toMatchObject({ statusCode: 429 });
  expect((await play(user("busy"))).text).toBe("Second try");
  expect((await play(user("anything"))).text).toBe(DEFAULT_REPLY);
  expect((await play({ role: "system", content: "Write a title." }, user("busy"))).text).toBe(TITLE);
  expect(scripted.requests("busy")).toHaveLength(2);

  scripted.reply("drop", { text: "Partial", rest: " never sent", cut: true });
  await expect(play(user("drop"))).rejects.toThrow();
});
