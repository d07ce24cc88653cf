import sharp from "sharp";
import { expect, test } from "vitest";
import { replyOf } from "../support/chat";
import { DEFAULT_REPLY } from "../support/model";
import { call, noticesOf, setUp } from "./support";

test("a rate limit is waited out for as long as the provider asks, with progress, and Stop ends the wait", async () => {
  const { chat, model } = await setUp();
  model.reply("busy", { error: { status: 429, retryAfter: 1, times: 1 }, text: "Through" });
  expect(replyOf(await chat.say("busy"))).toBe("Through");
  expect(model.requests("busy")).toHaveLength(2);

  model.reply("later", { error: { status: 429, retryAfter: 3600 } });
  expect((await chat.say("later")).outcome).toMatchObject({
    failure: { kind: "rate_limit", advice: expect.stringContaining("60 minutes") },
  });

  model.reply("slow down", { error: { status: 429, retryAfter: 100 } });
  const id = await chat.send("slow down");
  await chat.until(({ head }) => /^Retry 1 of 5 in (100|9\d) s\..*rate limit/.test(head.progress ?? ""));
  await chat.stop();
  expect((await chat.ended(id)).outcome).toEqual({ reason: "stopped" });
  expect(model.requests("slow down")).toHaveLength(1);
});

test("each failure names its cause and the next step, and the next message works", async () => {
  const { app, chat, model } = await setUp();
  const failureOf = async (text, error) => {
    model.reply(text, { error });
    return (await chat.say(text)).outcome.failure;
  };
  expect(await failureOf("bad key", { status: 401 })).toEqual({
    kind: "auth",
    message: "Anthropic rejected the API key.",
    advice: expect.stringContaining("ANTHROPIC_API_KEY"),
  });
  expect(model.requests()).toHaveLength(1);
  expect((await failureOf("no model", { status: 404, message: "model: x" })).advice).toContain("Check the model");
  expect((await failureOf("no money", { status: 400, message: "Your credit balance is too low" })).advice).toContain(
    "credit",
  );

  const pickModel = (id) => app.api.sessions.configure.mutate({ sessionId: chat.sessionId, config: { model: id } });
  await pickModel("nowhere:x");
  expect((await chat.say("no provider")).outcome.failure.kind).toBe("not_configured");
  await pickModel(null);

  model.reply("fine", "Hello");
  expect(replyOf(await chat.say("fine"))).toBe("Hello");
  expect(model.requests().at(-1).prompt).toMatch(/bad key.*no provider.*fine/s);

  model.reply("long", { text: "Cut", finishReason: "length" });
  expect((await chat.say("long")).outcome).toEqual({ reason: "max_tokens" });
});

test("a stalled stream ends in an error", async () => {
  const { model, agentWith } = await setUp();
  const prompt = await agentWith({ modelParams: { stream_timeout: 2 } });
  model.reply("stall", { text: "Start", hold: model.hold(), rest: "never" });
  await expect(prompt("stall")).rejects.toThrow("nothing arrived for 2 seconds");
  expect(await prompt("next")).toBe("completed");
});

test("neither a refused attachment, message nor tool result poisons the session", async () => {
  const picture = await sharp({ create: { width: 3000, height: 9000, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const { app, chat, model, run } = await setUp({ files: { "a.txt": "forbidden words" } });
  const refused = (request) => /"type":"image"|forbidden words/.test(request.raw);
  model.reply(refused, { error: { status: 400, message: "Could not process that" } });

  const attachments = [await app.services.uploads.save(app.workspaceId, "tall.png", [picture])];
  const turn = await chat.say("look", { attachments });
  expect(replyOf(turn)).toBe(DEFAULT_REPLY);
  expect(noticesOf(turn)).toEqual([expect.stringMatching(/without tall\.png.*Could not process that/)]);

  await app.restart();
  expect(replyOf(await chat.say("plain text"))).toBe(DEFAULT_REPLY);
  expect(model.requests(refused)).toHaveLength(1);

  expect((await chat.say("forbidden words")).outcome.reason).toBe("failed");
  expect(replyOf(await chat.say("something else"))).toBe(DEFAULT_REPLY);
  expect(await run(call("read_file", { path: "a.txt" }))).toEqual([expect.stringContaining("result was removed")]);
});

test("reasoning that the provider no longer accepts is dropped", async () => {
  const { chat, model } = await setUp();
  model.reply("think", { reasoning: "Private thought", text: "Done" });
  await chat.say("think");
  const message = "Invalid `signature` in `thinking` block. The block is bound to a different conversation";
  model.reply((request) => request.raw.includes("Private thought"), { error: { status: 400, message } });
  expect(replyOf(await chat.say("next"))).toBe(DEFAULT_REPLY);
  await chat.say("and next");
  expect(model.requests().map(({ raw }) => raw.includes("Private thought"))).toEqual([false, true, false, false]);
});

test("a repeating loop is warned and then stopped, while the same check after new edits is not a loop", async () => {
  const { chat, model } = await setUp();
  const check = { tools: [call("list_files")] };
  const edits = Array.from({ length: 7 }, (_, n) => [
    { tools: [call("write_file", { path: "a.txt", content: `${n}` })] },
    check,
  ]);
  model.reply("work", ...edits.flat(), "Done");
  expect((await chat.say("work")).outcome).toEqual({ reason: "completed" });

  let flip = false;
  model.reply(
    () => true,
    () => {
      flip = !flip;
      return flip ? check : { tools: [call("read_file", { path: "a.txt" })] };
    },
  );
  expect((await chat.say("spin")).outcome).toEqual({ reason: "loop" });
  expect(model.requests().at(-1).raw).toContain("same results three times");
});
