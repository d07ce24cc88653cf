import { expect, onTestFinished, test, vi } from "vitest";
import { applyDelta } from "@/lib/deltas";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import { DEFAULT_REPLY, startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";
import { scriptedModel } from "@/test/support/stand-ins";
import { SessionStore } from "./store";

async function setUp(options = {}, config = {}) {
  const model = await scriptedModel();
  const app = await startApp({ env: model.env, ...options });
  const chat = openChat(app, config);
  /** Starts a turn that stays open until `release`. */
  async function busy() {
    const hold = model.hold();
    model.reply("long job", { text: "Working. ", hold, rest: "Finished." });
    const id = await chat.send("long job");
    await chat.until((state) => state.turns.at(-1)?.parts.length);
    return { id, release: () => hold.release() };
  }
  return { model, app, chat, busy, sessionId: chat.sessionId, sessions: app.api.sessions };
}

const texts = (messages) => messages.map(({ text }) => text);
const everything = (request) => texts(request.messages).join("\n");

test("a message sent twice with one id runs once, and a blank one is refused", async () => {
  const { chat, model } = await setUp();
  await Promise.all([chat.send("hello", { id: "same" }), chat.send("hello", { id: "same" })]);
  await chat.ended("same");
  await chat.send("hello", { id: "same" });
  await expect(chat.send(" \n")).rejects.toThrow(/needs text/);
  await chat.say("next");
  expect(chat.state.head.turnCount).toBe(2);
  expect(model.requests()).toHaveLength(2);
});

test("on a full disk a repeat is acknowledged and a new message refused, and a deletion waits for room", async () => {
  const { app, chat, sessions, sessionId } = await setUp();
  await chat.say("hello", { id: "stored" });
  const full = new Error("database or disk is full");
  const write = vi.spyOn(SessionStore.prototype, "write").mockRejectedValue(full);
  const remove = vi.spyOn(SessionStore.prototype, "delete").mockRejectedValueOnce(full);
  onTestFinished(() => {
    for (const spy of [write, remove]) spy.mockRestore();
  });
  const { log } = await app.services.sessions.open(sessionId);
  log.patch({ title: "Unstored" });
  await vi.waitFor(() => expect(() => log.assertWritable()).toThrow(), 20_000);
  await chat.send("hello", { id: "stored" });
  await expect(chat.send("new")).rejects.toThrow(/disk is full/);
  await sessions.delete.mutate({ sessionId });
  write.mockRestore();
  await app.restart();
  expect(app.services.sessions.all()).toEqual([]);
});

test("the list is sent whole once, and then as changes", async () => {
  const { app, chat, sessions, sessionId } = await setUp();
  const other = openChat(app);
  for (const each of [chat, other]) await each.say("hello");
  const [known, deltas] = [new Map(), []];
  const onData = (delta) => deltas.push(delta) && applyDelta(known, delta);
  sessions.list.subscribe({ workspaceId: app.workspaceId }, { onData });
  await expect.poll(() => known.size).toBe(2);
  await sessions.rename.mutate({ sessionId, title: "Renamed" });
  await expect.poll(() => known.get(sessionId).title).toBe("Renamed");
  await sessions.delete.mutate({ sessionId });
  await expect.poll(() => [...known.keys()]).toEqual([other.sessionId]);
  expect(deltas.map(({ reset }) => reset).lastIndexOf(true)).toBe(0);
  expect(deltas.flatMap(({ changes }) => changes)).toContainEqual([sessionId, null]);
});

test("queued messages can be edited and removed, and go out merged in order", async () => {
  const { chat, busy, model, sessions, sessionId } = await setUp();
  const job = await busy();
  const [one, two] = [await chat.send("one"), await chat.send("two"), await chat.send("three")];
  await sessions.queue.edit.mutate({ sessionId, id: one, text: "first" });
  await sessions.queue.remove.mutate({ sessionId, ids: [two] });
  job.release();
  expect(texts((await chat.ended(one)).messages)).toEqual(["first", "three"]);
  expect(model.requests()).toHaveLength(2);
  expect(model.requests()[1].prompt).toMatch(/first[\s\S]*three/);
  await expect(sessions.queue.edit.mutate({ sessionId, id: one, text: "late" })).rejects.toThrow(/already been sent/);
});

test("messages queued in two browsers go out as one, with their authors", async () => {
  const { app, chat, busy, model, sessionId } = await setUp();
  const other = connect(app.url, { id: "phone", name: "Phone" });
  onTestFinished(other.disconnect);
  const job = await busy();
  await chat.send("one");
  const two = await openChat({ api: other.api, workspaceId: app.workspaceId }, {}, sessionId).send("two");
  job.release();
  await chat.ended(two);
  expect(model.requests().at(-1).prompt).toBe("From Owner:\none\n\nFrom Phone:\ntwo");
});

test("Stop keeps the partial reply and pauses the queue, across a restart, until it is resumed", async () => {
  const { app, chat, busy, sessionId, model } = await setUp();
  const job = await busy();
  const queued = await chat.send("waiting");
  model.reply("waiting", "Resumed");
  await chat.stop();
  const stopped = await chat.ended(job.id);
  expect([stopped.outcome.reason, replyOf(stopped)]).toEqual(["stopped", "Working. "]);
  await app.restart();
  expect(await chat.until(({ head }) => head)).toMatchObject({
    queuePaused: true,
    queue: [{ text: "waiting" }],
    phase: "idle",
  });
  await app.api.sessions.queue.resume.mutate({ sessionId });
  expect(replyOf(await chat.ended(queued))).toBe("Resumed");
});

test("Send now stops the turn and sends that message, and the rest follow", async () => {
  const { chat, busy, sessions, sessionId, model } = await setUp();
  await busy();
  model.reply("urgent", "Now");
  const later = await chat.send("later");
  await sessions.queue.sendNow.mutate({ sessionId, id: await chat.send("urgent") });
  await chat.ended(later);
  expect(chat.state.turns.map((turn) => [texts(turn.messages), turn.outcome.reason])).toEqual([
    [["long job"], "stopped"],
    [["urgent"], "completed"],
    [["later"], "completed"],
  ]);
});

test("a queue resumed after its workspace was closed is refused, and runs once that is open again", async () => {
  const { app, model, sessions } = await setUp({ files: { "other/a.txt": "" } });
  const open = () => app.services.workspaces.add({ root: `${app.folder}/other` });
  const { id: workspaceId } = await open();
  const chat = openChat({ api: app.api, workspaceId });
  // So the session has an agent that was started on the workspace's first runner.
  await chat.say("hello");
  model.reply("long job", { text: "Working. ", hold: model.hold() });
  model.reply("waiting", { tools: [{ name: "bash", input: { command: "ls" } }] }, ({ toolResults }) => toolResults[0]);
  const [job, waiting] = [await chat.send("long job"), await chat.send("waiting")];
  await chat.stop();
  await chat.ended(job);
  await app.api.workspaces.close.mutate({ workspaceId });
  const resume = () => sessions.queue.resume.mutate({ sessionId: chat.sessionId });
  await expect(resume()).rejects.toThrow(/workspace/);
  await open();
  await resume();
  expect(replyOf(await chat.ended(waiting))).toContain("a.txt");
});

test("a full queue refuses more and keeps what it has", async () => {
  const { chat, busy } = await setUp();
  await busy();
  await Promise.all(Array.from({ length: 100 }, (_, n) => chat.send(`m${n}`)));
  await expect(chat.send("one too many")).rejects.toThrow(/at most 100/);
  await chat.until(({ head }) => head.queue.length === 100);
});

test("a hidden message is stored, and a silent one reaches the model but not the database", async () => {
  const { app, chat, model } = await setUp();
  await chat.say("hidden-words", { visibility: "hidden" });
  await chat.say("silent-words", { visibility: "silent" });
  expect(model.requests().at(-1).prompt).toContain("silent-words");
  expect(chat.state.head.title).toBe("");
  const { db } = app.services;
  const tables = await db.introspection.getTables();
  const stored = JSON.stringify(await Promise.all(tables.map(({ name }) => db.selectFrom(name).selectAll().execute())));
  expect(stored).toContain("hidden-words");
  expect(stored).not.toContain("silent-words");
  expect(await (await app.fetch(`/api/sessions/${chat.sessionId}/export`)).text()).not.toContain("-words");
});

test("undo, redo, retry and fork decide what the model is given", async () => {
  const { app, chat, model, sessions, sessionId } = await setUp();
  const turns = [await chat.say("apple"), await chat.say("banana"), await chat.say("cherry")];
  await chat.undo(turns[1]);
  await expect(chat.undo(turns[1])).rejects.toThrow(/already been undone/);
  await sessions.redo.mutate({ sessionId, all: true });
  expect((await chat.until((state) => state.turns.length === 3 && state)).turns).toEqual(turns);

  await chat.say("damson", { replaces: { turnId: turns[2].id } });
  expect(everything(model.requests().at(-1))).toMatch(/apple[\s\S]*banana[\s\S]*damson/);
  expect(model.requests().at(-1).raw).not.toContain("cherry");
  await expect(sessions.redo.mutate({ sessionId })).rejects.toThrow(/nothing to redo/);

  await sessions.fork.mutate({ sessionId, newSessionId: "forked", throughIndex: 0 });
  await sessions.delete.mutate({ sessionId });
  await openChat(app, {}, "forked").say("elder");
  expect(everything(model.requests().at(-1))).toMatch(/apple[\s\S]*elder/);
  expect(model.requests().at(-1).raw).not.toContain("banana");
  await expect(sessions.stop.mutate({ sessionId })).rejects.toThrow(/does not exist/);
});

test("undo reaches turns older than the page in memory", async () => {
  const { chat, model, sessions, sessionId } = await setUp();
  const turns = [];
  for (let n = 0; n < 24; n++) turns.push(await chat.say(`note-${n}.`));
  expect(await sessions.turns.query({ sessionId, before: 4 })).toEqual(turns.slice(0, 4));
  await chat.undo(turns[2]);
  expect((await chat.say("again")).index).toBe(2);
  expect(everything(model.requests().at(-1)).match(/note-\d+/g)).toEqual(["note-0", "note-1"]);
});

test("the first answer to a request counts, and Stop cancels an open one", async () => {
  const { app, chat, model, sessions, sessionId } = await setUp();
  for (const name of ["yes", "no"])
    model.reply(
      `write ${name}`,
      { tools: [{ name: "write_file", input: { path: `${name}.txt`, content: "x" } }] },
      "Done",
    );
  const answer = (request, kind) => sessions.answer.mutate({ sessionId, requestId: request.id, answer: { kind } });

  const first = await chat.send("write yes");
  const request = await chat.request();
  expect(await Promise.all([answer(request, "allow"), answer(request, "reject")])).toEqual([true, false]);
  await chat.ended(first);
  expect(app.read("yes.txt")).toBe("x");

  const second = await chat.send("write no");
  const late = await chat.request();
  await chat.stop();
  expect(await answer(late, "allow")).toBe(false);
  expect((await chat.ended(second)).parts).toContainEqual(
    expect.objectContaining({ id: late.id, resolution: "cancelled" }),
  );
  expect(() => app.read("no.txt")).toThrow(/ENOENT/);
});

test("large output is clipped in the log and fetched whole on demand", async () => {
  const { app, chat, model } = await setUp({}, { mode: "autonomous" });
  const content = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`).join("");
  model.reply(
    "big",
    { tools: [{ name: "write_file", input: { path: "big.txt", content } }], chunkSize: 100_000 },
    "Done",
  );
  const turn = await chat.say("big");
  const [diff] = turn.parts.find((part) => part.type === "tool").diffs;
  expect(diff).toMatchObject({ path: "big.txt", change: "create", added: 20_000 });
  expect(JSON.stringify(turn).length).toBeLessThan(20_000);
  expect(await (await app.fetch(`/api/sessions/${chat.sessionId}/blobs/${diff.patch.blob}`)).text()).toContain(
    "+line 19999",
  );
});

test("search looks in messages and replies, and takes % and _ as text", async () => {
  const { app, chat, model, sessions } = await setUp();
  model.reply("price", "Äpfel cost 100% more, 很贵");
  await chat.say("price");
  await openChat(app).say("another session");
  const found = async (query) =>
    (await sessions.search.query({ workspaceId: app.workspaceId, query })).map(({ id }) => id);
  for (const query of ["äPFEL", "%", "很贵", "price"]) expect(await found(query)).toEqual([chat.sessionId]);
  expect(await found("p_ice")).toEqual([]);
});

test("an agent's commands are known before the first message, and nothing is stored for them", async () => {
  const { app, sessions, sessionId } = await setUp();
  const input = {
    workspaceId: app.workspaceId,
    sessionId,
    config: { backend: "builtin", model: null, mode: "ask" as const },
  };
  const heard = [];
  sessions.commands.subscribe(input, { onData: (commands) => heard.push(commands) });
  await expect.poll(() => heard[0]).toEqual([]);
  await sessions.warm.mutate(input);
  await expect.poll(() => heard.at(-1)).toContainEqual(expect.objectContaining({ name: "compact" }));
  expect(app.services.sessions.list(app.workspaceId)).toEqual([]);
});

test("a message that reached no agent is kept with advice", async () => {
  const chat = openChat(await startApp());
  const turn = await chat.say("anyone there?");
  expect(texts(turn.messages)).toEqual(["anyone there?"]);
  expect(turn.outcome).toMatchObject({
    reason: "failed",
    failure: { kind: "not_configured", advice: expect.stringMatching(/\w/) },
  });
});

test("after kill -9 mid-reply the shown text and the queue are there, and the agent knows the cut turn", async () => {
  const model = await startModel();
  const server = await startServer({ env: model.env });
  onTestFinished(() => server.dispose().then(() => model.stop()));
  const chat = openChat(server);
  await chat.say("remember the colour teal");
  model.reply("a story", { text: "Once upon a time 界🙂", hold: model.hold() });
  model.reply("go on", DEFAULT_REPLY);
  const story = await chat.send("a story");
  await chat.until((state) => state.turns[1] && replyOf(state.turns[1]).endsWith("🙂"));
  await chat.send("queued");

  await server.restart("SIGKILL");
  const cut = await chat.ended(story);
  expect([cut.outcome.reason, replyOf(cut)]).toEqual(["interrupted", "Once upon a time 界🙂"]);
  expect(chat.state.head).toMatchObject({ queuePaused: true, queue: [{ text: "queued" }] });
  expect((await chat.say("go on")).outcome.reason).toBe("completed");
  const told = everything(model.requests().at(-1));
  for (const once of ["remember the colour teal", "a story", "Once upon a time"])
    expect(told.split(once)).toHaveLength(2);
});
