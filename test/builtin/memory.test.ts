import { nanoid } from "nanoid";
import { expect, test } from "vitest";
import { openChat, replyOf } from "../support/chat";
import { TITLE } from "../support/model";
import { call, isSummaryRequest, noticesOf, setUp } from "./support";

const said = (request) => request.messages.filter(({ role }) => role === "user").map(({ text }) => text);
const RULES = { ".wheelhouse/rules/tabs.md": "Indent with tabs." };

test("undo, redo and fork bring back exactly the memory of that turn", async () => {
  const { app, chat, model } = await setUp();
  const { sessionId } = chat;
  const heard = async (session, text) => {
    expect(noticesOf(await session.say(text))).toEqual([]);
    return said(model.requests().at(-1));
  };
  await chat.say("one");
  await chat.undo(await chat.say("two"));
  const three = await chat.say("three");
  expect(said(model.requests().at(-1))).toEqual(["one", "three"]);

  await chat.undo(three);
  await app.api.sessions.redo.mutate({ sessionId });
  await app.restart();
  expect(await heard(chat, "four")).toEqual(["one", "three", "four"]);

  const newSessionId = nanoid();
  await app.api.sessions.fork.mutate({ sessionId, newSessionId, throughIndex: 1 });
  const fork = openChat(app, {}, newSessionId);
  expect(await heard(fork, "forked")).toEqual(["one", "three", "forked"]);
  expect(await heard(chat, "five")).toEqual(["one", "three", "four", "five"]);

  await app.api.sessions.delete.mutate({ sessionId });
  await app.restart();
  expect(await heard(fork, "alone")).toEqual(["one", "three", "forked", "alone"]);
  const rows = await app.services.db.selectFrom("builtin_history").select("session_id").distinct().execute();
  expect(rows).toEqual([{ session_id: newSessionId }]);
});

test("after Stop every call has a result, and a cut-off reply keeps its text", async () => {
  const { app, chat, model, begin } = await setUp({ mode: "ask" });
  const finish = await begin(call("write_file", { path: "a", content: "a" }), call("list_files"));
  await chat.request();
  await chat.stop();
  await finish();

  const hold = model.hold();
  model.reply("go on", { text: "Half a", hold, rest: " sentence" });
  const id = await chat.send("go on");
  await chat.until(({ turns }) => turns[1] && replyOf(turns[1]) === "Half a");
  expect(model.requests().at(-1).toolResults).toEqual(Array(2).fill("Not run: the turn was stopped."));
  await chat.stop();
  await chat.ended(id);

  await app.restart();
  await chat.say("again");
  expect(model.requests().at(-1).messages.slice(-2)).toMatchObject([{ text: "Half a" }, { text: "again" }]);
});

test("an aside joins the running turn, and the small model writes the title once the reply is under way", async () => {
  const { chat, model } = await setUp({ env: { WHEELHOUSE_SMALL_MODEL: "anthropic:small:v1" } });
  const [silence, hold] = [model.hold(), model.hold()];
  model.reply("wait", { hold: silence, rest: "Hello" });
  const waiting = await chat.send("wait");
  await silence.reached;
  expect(model.titleRequests()).toEqual([]);
  silence.release();
  await chat.ended(waiting);
  await chat.until(({ head }) => head.title === TITLE);

  model.reply("start", { text: "First. ", hold, rest: "Second. " });
  model.reply("use tabs", "Tabs it is.");
  const id = await chat.send("start");
  await hold.reached;
  await chat.send("/btw use tabs");
  await chat.until(({ turns }) => turns[1]?.parts.some(({ type }) => type === "aside"));
  hold.release();
  expect(replyOf(await chat.ended(id))).toBe("First. Second. Tabs it is.");
  expect(chat.state.turns).toHaveLength(2);
  expect(model.titleRequests().map((request) => request.model)).toEqual(["small:v1"]);
});

test("a silent message is remembered but never stored, and the rules that came with it are", async () => {
  const { app, chat, model } = await setUp({ files: RULES });
  await chat.say("the password is swordfish", { visibility: "silent" });
  await chat.say("next");
  expect(model.requests().at(-1).raw).toContain("swordfish");
  await chat.say("/compact");

  const stored = JSON.stringify(await app.services.db.selectFrom("builtin_history").selectAll().execute());
  expect(stored).toContain("Indent with tabs.");
  for (const text of [
    stored,
    ...[...model.titleRequests(), ...model.requests(isSummaryRequest)].map(({ raw }) => raw),
  ]) {
    expect(text).not.toContain("swordfish");
  }
});

test("a task far beyond the context window carries on through compaction", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 24 }, (_, n) => [`${n}.txt`, `file-${n} filler text\n`.repeat(400)]),
  );
  const { app, chat, model } = await setUp({ files: { ...files, ...RULES } });
  const contextWindow = 16_000;
  const facts = { contextWindow, inputPrice: null, outputPrice: null };
  await app.api.providers.setFacts.mutate({ modelId: model.env.WHEELHOUSE_MODEL, facts });
  const tokensOf = (request) => Math.ceil(request.raw.length / 4);
  let next = 0;
  model.reply(
    () => true,
    (request) => {
      if (isSummaryRequest(request)) return `Read ${next} files.`;
      const usage = { input: tokensOf(request), output: 10 };
      return next < 24
        ? { usage, tools: [call("read_file", { path: `${next++}.txt` })] }
        : { usage, text: "All read." };
    },
  );

  const turn = await chat.say("Read every file");
  expect([turn.outcome, replyOf(turn)]).toEqual([{ reason: "completed" }, "All read."]);
  expect(model.requests(isSummaryRequest).length).toBeGreaterThan(3);
  expect(Math.max(...model.requests().map(tokensOf))).toBeLessThan(contextWindow);
  const last = model.requests().at(-1);
  expect(said(last)[0]).toMatch(/Indent with tabs[\s\S]*Read \d+ files[\s\S]*Read every file/);
  expect(last.toolResults[0]).toContain("file-23");
  expect(chat.state.head.contextWindow.size).toBe(contextWindow);
});

test("/compact summarizes on request, can be undone, and a failed one loses nothing", async () => {
  const { chat, model } = await setUp();
  await chat.say("the colour is teal");
  model.reply(isSummaryRequest, { error: { status: 400, times: 1 }, text: "They like a colour." });
  expect((await chat.say("/compact")).outcome.reason).toBe("failed");

  const compacted = await chat.say("/compact the colours");
  expect(noticesOf(compacted)).toEqual([expect.stringContaining("summarized")]);
  expect(model.requests().at(-1)).toMatchObject({
    system: expect.stringContaining("attention to: the colours"),
    prompt: expect.stringContaining("teal"),
  });
  await chat.say("and now?");
  expect(said(model.requests().at(-1)).join()).toMatch(/They like a colour[\s\S]*and now\?/);
  expect(model.requests().at(-1).raw).not.toContain("teal");

  await chat.undo(compacted);
  await chat.say("once more");
  expect(said(model.requests().at(-1))).toEqual(["the colour is teal", "once more"]);
});

test("a model that holds less than we thought still carries on, also after a message that can never fit", async () => {
  const { chat, model } = await setUp();
  model.reply(
    () => true,
    (request) =>
      request.raw.length > 40_000
        ? { error: { status: 400, message: "prompt is too long: 9 tokens > 8 maximum" } }
        : "Fine.",
  );
  await chat.say("a".repeat(15_000));
  expect(noticesOf(await chat.say("b".repeat(15_000)))).toEqual([expect.stringContaining("summarized")]);
  expect(model.requests().at(-1).prompt).toContain("b".repeat(15_000));

  expect((await chat.say("c".repeat(100_000))).outcome).toMatchObject({
    failure: { advice: expect.stringContaining("Shorten the message") },
  });
  expect(replyOf(await chat.say("short"))).toBe("Fine.");
});
