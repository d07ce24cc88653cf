import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MOCK_AGENT } from "@/test/agents/mock";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { startModel } from "@/test/support/model";

async function startMock({ args = [], mode = "autonomous", variables = {}, ...options } = {}) {
  const app = await startApp(options);
  const agent = { name: "Mock", command: MOCK_AGENT, args, env: variables };
  await app.api.hostedAgents.save.mutate({ id: "mock", create: true, options: agent });
  const chat = openChat(app, { backend: "mock", mode });
  const reply = async (text: string) => replyOf(await chat.say(text));
  return { app, chat, reply, recall: async () => JSON.parse(await reply("recall")) };
}

function isRunning(pid: string) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("noise is logged and skipped, and text that comes byte by byte is exact", async () => {
  const { app, chat, reply } = await startMock();
  const { log } = app.services;
  vi.spyOn(log, "child").mockReturnValue(log);
  const logged = vi.spyOn(log, "info");
  expect(await reply("noise")).toBe("Clear words");
  const lines = logged.mock.calls.map(([fields]) => fields.line);
  expect(lines).toEqual(expect.arrayContaining(["Starting up...", "42", '{"level":"info"}']));
  await chat.say("plan");
  expect(chat.state.head.plan).toEqual([{ content: "Step", status: "pending" }]);
  expect(await reply("bytes")).toBe("界🙂");
  expect(app.read("界.txt")).toBe("界🙂\n");
});

test("a missing file is an error, a write creates its folders, and neither leaves the workspace", async () => {
  const { app, reply } = await startMock();
  expect(JSON.parse(await reply("files"))).toEqual([-32002, {}, { content: "two\n" }, -32603]);
  expect(app.read("new/dir/a.txt")).toBe("one\ntwo\nthree\n");
  expect(existsSync(join(app.base, "outside.txt"))).toBe(false);
});

test("a write that the agent did not ask for is still put to a person, and keeps changes made since its read", async () => {
  const { app, chat } = await startMock({ mode: "ask", files: { "a.txt": "\ufeffone\r\n\r\ntwo\r\n" } });
  const refused = await chat.send("edit");
  await chat.answer("reject");
  expect(replyOf(await chat.ended(refused))).not.toBe("Edited");
  expect(app.read("a.txt")).toContain("one");

  const allowed = await chat.send("edit");
  expect(await chat.request()).toMatchObject({ diffs: [{ path: "a.txt", change: "modify", added: 1, removed: 1 }] });
  app.write("a.txt", "\ufeffone\r\n\r\n2\r\n");
  await chat.answer("allow");
  await chat.ended(allowed);
  expect(app.read("a.txt")).toBe("\ufeff1\r\n\r\n2\r\n");
});

test("the agent's own always is never chosen, Stop cancels a request, and a form becomes questions", async () => {
  const { app, chat } = await startMock({ mode: "ask" });
  const stopped = await chat.send("permission");
  expect(await chat.request()).toMatchObject({ detail: expect.stringContaining("touch 'a b'") });
  await chat.stop();
  expect(await chat.ended(stopped)).toMatchObject({
    outcome: { reason: "stopped" },
    parts: [{ status: "cancelled" }, { resolution: "cancelled" }, { text: "cancelled" }],
  });

  const allowed = await chat.send("permission");
  await chat.answer("allow_always");
  expect(replyOf(await chat.ended(allowed))).toBe("allow_once");

  const asked = await chat.send("form");
  const answer = { kind: "reply" as const, answers: [["12"], ["No"], ["Alpha"]] };
  await app.api.sessions.answer.mutate({ sessionId: chat.sessionId, requestId: (await chat.request()).id, answer });
  expect(JSON.parse(replyOf(await chat.ended(asked))).content).toEqual({ size: 12, sure: false, tags: ["a"] });
});

test("an agent that exits, ignores Stop or answers it with an error leaves the session usable", async () => {
  const { chat, recall } = await startMock();
  const stopWhenBusy = async (text: string) => {
    const id = await chat.send(text);
    await chat.until(({ turns }) => turns.at(-1).messages[0].id === id && replyOf(turns.at(-1)) === "Busy");
    await chat.stop();
    return (await chat.ended(id)).outcome;
  };

  const crashed = await chat.say("exit");
  expect(replyOf(crashed)).toBe("Partial");
  expect(crashed.outcome).toMatchObject({
    failure: { kind: "crashed", message: "Mock stopped unexpectedly (exit code 3).\nOut of memory" },
  });
  const before = await recall();
  expect(await stopWhenBusy("abort")).toEqual({ reason: "stopped" });
  expect(await recall()).toEqual({ pid: before.pid, history: ["exit", "recall", "abort", "recall"] });

  expect(await stopWhenBusy("deaf")).toEqual({ reason: "stopped" });
  expect((await recall()).history).toEqual(["exit", "recall", "abort", "recall", "deaf", "recall"]);
  expect(isRunning(before.pid)).toBe(false);
});

test.each([[[]], [["--resume"]]])("history that is replayed after a restart is shown once %j", async (args) => {
  const { app, chat, reply, recall } = await startMock({ args });
  await reply("one");
  const { pid } = await recall();
  await app.restart();
  expect((await recall()).history).toEqual(["one", "recall", "recall"]);
  expect(JSON.stringify(chat.state.turns)).not.toContain("Replayed");

  // An agent that has lost the session is given the kept history.
  await app.restart();
  rmSync(join(app.home, `session-${pid}.json`));
  expect((await recall()).history).toEqual([expect.stringMatching(/one[\s\S]*Heard[\s\S]*recall$/)]);
});

test("no process outlives its archived session or the server", async () => {
  const { app, chat } = await startMock();
  const running = () => readFileSync(join(app.home, "pids"), "utf8").split("\n").filter(Boolean).filter(isRunning);
  const sessions = Array.from({ length: 10 }, () => openChat(app, { backend: "mock" }));
  await Promise.all(sessions.map((session) => session.say("child")));
  expect(running()).toHaveLength(20);
  await Promise.all(sessions.map(({ sessionId }) => app.api.sessions.archive.mutate({ sessionId, archived: true })));
  await expect.poll(running).toEqual([]);

  const interrupted = await chat.send("child-deaf");
  await chat.until(({ turns }) => replyOf(turns[0]) === "Busy");
  await app.restart();
  expect(running()).toEqual([]);
  expect((await chat.ended(interrupted)).outcome).toEqual({ reason: "interrupted" });
  expect(replyOf(await chat.say("again"))).toBe("Heard");
});

test("an agent gets its own variables and none of the server's, and the browser gets neither", async () => {
  const model = await startModel();
  onTestFinished(model.stop);
  const env = { ...model.env, NODE_ENV: "production", PORT: "1", WHEELHOUSE_DUMMY: "x" };
  const { app, reply } = await startMock({ env, variables: { MOCK_KEY: "mock-secret" } });
  // Saving again with no value keeps the stored one.
  const options = { name: "Mock", command: MOCK_AGENT, env: { MOCK_KEY: null } };
  await app.api.hostedAgents.save.mutate({ id: "mock", options });
  const stored = await app.services.db.selectFrom("settings").selectAll().execute();
  expect(JSON.stringify([stored, await app.services.hostedAgents.overview()])).not.toContain("mock-secret");

  const seen = JSON.parse(await reply("env"));
  expect(seen.MOCK_KEY).toBe("mock-secret");
  expect(Object.keys(seen).filter((name) => name in env || name.startsWith("WHEELHOUSE_"))).toEqual([]);
});
