import { expect, test } from "vitest";
import { openChat } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { call, create, startTree, WAIT, write } from "./support";

test("a sub-agent works in the background without the parent's history, and its report wakes the parent", async () => {
  const { app, model, parent, spawn, heard, chat } = await startTree({ files: { ".env": "KEY=hidden-value" } });
  const events = [];
  app.services.sessions.onEvent(({ event }) => event.type === "task_completed" && events.push(event.result));
  await parent.say("only the parent knows this");
  const done = call("complete_task", { summary: "Found 3 in @.env", artifact_path: "out.md" });
  const usage = { input: 100_000, output: 1000 };
  const sub = await spawn("Count the keys in @.env", { custom_prompt: "BE BRIEF" }, { ...done, usage }, "Bye");

  const request = await model.waitForRequest("Count the keys");
  expect(request.system).toMatch(/Your role.*BE BRIEF/s);
  expect(request.model).toBe(model.requests("only the parent")[0].model);
  expect(request.raw).not.toMatch(/only the parent knows|hidden-value/);
  expect(request.tools).toEqual(expect.arrayContaining(["send_message", "complete_task", "write_file"]));
  for (const name of ["create_sub_session", "check_sub_progress", "delete_session"])
    expect(request.tools).not.toContain(name);

  sub.hold.release();
  await heard("Found 3");
  const [report] = model.requests("Found 3");
  expect(report.prompt).toMatch(new RegExp(`Sub-agent ${sub.id} .* finished.\nFound 3 in @.env\nArtifact: out.md`));
  expect(report.raw).not.toContain("hidden-value");
  expect(events).toMatchObject([{ status: "success", summary: "Found 3 in @.env" }]);
  const cost = (await sub.chat.until(({ head }) => head.phase === "idle" && head)).costUsd;
  expect(cost).toBeGreaterThan(0);
  await expect.poll(() => parent.state.head.subCostUsd).toBeCloseTo(cost);

  // What a person asks the sub-agent is not reported, and does not make it the project's last session.
  await sub.chat.say("a question of my own");
  expect((await chat({ prompt: "from a script" })).session_id).toBe(parent.sessionId);
  await heard("from a script");
  expect(parent.state.turns).toHaveLength(4);

  await app.api.sessions.delete.mutate({ sessionId: sub.id });
  expect(parent.state.head.subCostUsd).toBeGreaterThanOrEqual(cost);
});

test("a report that the parent waited for is given once, and a failure says why", async () => {
  const { model, parent, use } = await startTree();
  model.reply("Quick job", "The answer is 42");
  model.reply("Doomed job", { error: { status: 400, message: "The scripted reason" } });
  const results = await use([create("Quick job"), WAIT, create("Doomed job"), WAIT]);
  expect(results[1]).toMatch(/finished.\nThe answer is 42/);
  expect(results[3]).toMatch(/failed.\nError: .*The scripted reason/);
  await parent.say("next");
  expect(parent.state.turns).toHaveLength(2);
  expect(model.requests().at(-1).prompt).toBe("next");
});

test("only available types are listed and made, and bad input names its field", async () => {
  const { use, children } = await startTree();
  const [types, ...refusals] = await use([
    call("list_agent_types"),
    create("x", { agent_type: "compressor" }),
    create("  "),
    call("send_message", { content: "x" }),
    call("check_sub_progress", { timeout_seconds: -1 }),
  ]);
  expect(JSON.parse(types).map(({ agent_type }) => agent_type)).toEqual(["coder", "reviewer", "researcher"]);
  expect(refusals).toEqual(
    ["Choose from: coder", "task_description", "no parent", "timeout_seconds"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(children()).toEqual([]);
});

test("a sub-agent's mode follows its parent's and is never looser", async () => {
  const { app, model, parent, spawn, use, call: http } = await startTree();
  const sub = await spawn("Write two files", {}, write("a.txt", "a"), write("b.txt", "b"), "Done");
  const configure = (sessionId, mode) => app.api.sessions.configure.mutate({ sessionId, config: { mode } });
  await expect(configure(sub.id, "autonomous")).rejects.toThrow("looser mode");
  expect(await http("POST", "/chat", { session_id: sub.id, prompt: "x", mode: "accept_edits" })).toMatchObject({
    status: 403,
  });

  sub.hold.release();
  await sub.chat.request();
  expect(await use([call("check_sub_progress")])).toEqual([expect.stringContaining("waits for the user to approve")]);
  await configure(parent.sessionId, "plan");
  await sub.chat.until(({ head }) => head.config.mode === "plan");
  await sub.chat.answer("allow");
  await sub.chat.until(({ head }) => head.phase === "idle");
  expect(model.requests("Write two files").at(-1).toolResults.join()).toContain("Plan mode changes nothing");
  expect(() => app.read("b.txt")).toThrow();
  await configure(parent.sessionId, "autonomous");
  await sub.chat.until(({ head }) => head.config.mode === "autonomous");
});

test("a script's own provider passes down, and a type's model wins over the parent's", async () => {
  const { model, run, call: http } = await startTree();
  const brought = await startModel();
  try {
    brought.reply("delegate", create("Inherited job"), WAIT, "Over");
    const model_provider = { id: "mine", base_url: brought.url, api_key: "brought-key", default_model: "my-model" };
    await run({ prompt: "delegate", model_provider, system_prompt: "PARENT ONLY" });
    const [request] = brought.requests("Inherited job");
    expect(request).toMatchObject({ model: "my-model", headers: { "x-api-key": "brought-key" } });
    expect(request.system).not.toContain("PARENT ONLY");
    expect(model.requests()).toEqual([]);
  } finally {
    await brought.stop();
  }
  await http("POST", "/api/agent-definitions", { agent_type: "small", model: "anthropic:small-model" });
  model.reply("hand over", create("Small job", { agent_type: "small" }), WAIT, "Over");
  await run({ prompt: "hand over", new_session: true });
  expect(model.requests("Small job")[0]).toMatchObject({
    model: "small-model",
    tools: ["send_message", "complete_task"],
  });
});

test("messages and deletions stay inside the tree", async () => {
  const { app, model, parent, spawn, use, children, heard } = await startTree();
  const stranger = openChat(app);
  await stranger.say("another tree");
  const first = await spawn("First job");
  const toSibling = call("send_message", { session_id: first.id, content: "Psst" });
  const toStranger = call("send_message", { session_id: stranger.sessionId, content: "Leak" });
  const second = await spawn(
    "Second job",
    {},
    toSibling,
    toStranger,
    call("send_message", { content: "Half way" }),
    "End",
  );

  const refusals = await use(
    [
      call("send_message", { session_id: first.id, content: "Leak" }),
      call("check_sub_progress", { session_id: first.id }),
      call("delete_session", { session_ids: [first.id] }),
      call("delete_session", { session_ids: [parent.sessionId] }),
    ],
    stranger,
  );
  expect(refusals).toEqual(Array(4).fill(expect.stringContaining("There is no sub-agent")));

  second.hold.release();
  await heard("Half way");
  await heard("finished");
  first.hold.release();
  await model.waitForRequest(({ raw }) => raw.includes(`Message from sub-agent ${second.id}:\\nPsst`));
  await heard(`Sub-agent ${first.id}`);
  expect(model.requests("Leak")).toEqual([]);

  const [mixed, deleted] = await use([
    call("delete_session", { session_ids: [first.id, stranger.sessionId] }),
    call("delete_session", { session_ids: [first.id] }),
  ]);
  expect([mixed, deleted]).toEqual([expect.stringContaining("no sub-agent"), `Deleted ${first.id}.`]);
  expect(children().map(({ id }) => id)).toEqual([second.id]);
  await app.api.sessions.delete.mutate({ sessionId: parent.sessionId });
  expect(app.services.sessions.all().map(({ id }) => id)).toEqual([stranger.sessionId]);
});

test("active sub-agents are limited, and Stop passes down without waking the parent", async () => {
  const { app, parent, spawn, use, children } = await startTree();
  await app.api.subSessions.saveSettings.mutate({ maxActive: 2 });
  const subs = [await spawn("Job one"), await spawn("Job two")];
  const brief = call("check_sub_progress", { wait_for: "change", timeout_seconds: 0.01 });
  const [refusal, progress] = await use([create("Job three"), brief]);
  expect(refusal).toContain("At most 2 sub-agents");
  expect(progress.match(/has been working/g)).toHaveLength(2);

  await parent.stop();
  for (const { chat } of subs) await chat.until(({ turns }) => turns[0].outcome?.reason === "stopped");
  expect(children().map(({ task }) => task.ending)).toEqual(["stopped", "stopped"]);
  expect((await use([WAIT]))[0].match(/was stopped/g)).toHaveLength(2);
  expect(parent.state.turns).toHaveLength(4);
});

test("agents that answer each other for ever are halted until a person writes", async () => {
  const { app, model, parent, spawn, use } = await startTree();
  await app.api.subSessions.saveSettings.mutate({ maxMessages: 5 });
  const sub = await spawn("Ping job");
  model.reply("finished.", call("send_message", { session_id: sub.id, content: "Again" }), "Sent");
  sub.hold.release();
  await parent.until(({ head }) => head.queuePaused && head.phase === "idle");
  expect(model.requests("Again")).toHaveLength(2);

  await app.api.sessions.queue.resume.mutate({ sessionId: parent.sessionId });
  await model.waitForRequest(({ toolResults }) => toolResults.join().includes("which is the limit"));
  await parent.until(({ head }) => head.phase === "idle" && head.queue.length === 0);
  model.reply("finished.", "Enough");
  expect(await use([call("send_message", { session_id: sub.id, content: "Last" })])).toEqual([`Sent to ${sub.id}.`]);
});

test("a tree survives a restart: the parent is told, no agent starts unasked, and the sub-agent resumes", async () => {
  const { app, model, parent, spawn, use, heard, children } = await startTree();
  const sub = await spawn("Long job", { custom_prompt: "BE BRIEF" });
  const before = model.requests().length;
  await app.restart();
  await app.restart();
  const { queue, queuePaused } = await parent.until(({ head }) => head);
  expect({ queue, queuePaused }).toMatchObject({
    queue: [{ text: expect.stringContaining("interrupted") }],
    queuePaused: true,
  });
  expect(children()).toMatchObject([{ id: sub.id, task: { ending: "failed", unreported: false } }]);
  expect(model.requests()).toHaveLength(before);

  model.reply("Go on", "All done now");
  await use([call("send_message", { session_id: sub.id, content: "Go on" })]);
  await heard("All done now");
  const [resumed] = model.requests("Go on");
  expect(resumed.system).toContain("BE BRIEF");
  expect(resumed.raw).toContain("Long job");
  expect(resumed.tools).not.toContain("create_sub_session");
});
