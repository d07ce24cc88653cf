import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import shipped from "@/config/workflow.json";
import { nextOccasion } from "@/server/automation/timing";
import { startApi } from "@/test/api/support";
import { openChat } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";
import { startTeam } from "@/test/support/team";

/** The automation calls of one workspace. */
function drive(host) {
  const { workspaceId } = host;
  const until = (name, input, pick) =>
    new Promise((resolve, reject) => {
      const watching = host.api.automations[name].subscribe(
        { workspaceId, ...input },
        { onData: (data) => pick(data) && (watching.unsubscribe() ?? resolve(data)), onError: reject },
      );
    });
  const call = (name, input) => host.api.automations[name].mutate({ workspaceId, ...input });
  return {
    call,
    save: (plan) => call("save", { plan }),
    start: async (nodes, input = "") =>
      call("runNow", { id: await call("save", { plan: { kind: "workflow", name: "Flow", nodes } }), input }),
    run: (runId, pick = ({ status }) => status !== "running") => until("run", { runId }, pick),
    history: (id, pick) => until("history", { id }, pick),
  };
}

async function setUp(options?) {
  const api = await startApi(options);
  return { ...api, flow: drive(api.app) };
}

/** Restarts the server five days after its one schedule was due. */
async function makeOverdue(app) {
  const { db } = app.services;
  const saved = JSON.parse((await db.selectFrom("automations").selectAll().executeTakeFirst()).automation);
  await db
    .updateTable("automations")
    .set({ automation: JSON.stringify({ ...saved, nextRunAt: Date.now() - 5 * 86_400_000 }) })
    .execute();
  await app.restart();
}

const agent = (id, after = [], more = {}) => ({
  id,
  after,
  type: "agent",
  first_message: `do-${id} {{input}}`,
  ...more,
});
const script = (id, command, after = [], more = {}) => ({ id, after, type: "script", command, ...more });
const calling = (name, input) => ({ tools: [{ name, input }] });
const schedule = (timing, more = {}) => ({
  kind: "schedule",
  name: "Nightly",
  prompt: "check things",
  timing,
  ...more,
});
const daily = { kind: "interval", every_minutes: 1440 };

test("the shipped workflow plans, waits for approval, codes, and codes again when its tests fail", async () => {
  const { app, model, flow } = await setUp({
    files: { "package.json": '{"scripts":{"test":"grep -q right answer.txt"}}' },
  });
  const write = (content) => calling("write_file", { path: "answer.txt", content });
  model.reply("Plan this change", calling("complete_node_task", { summary: "Write answer.txt" }), "Planned");
  model.reply((request) => request.prompt.startsWith("Make this change"), write("wrong"), "Done");
  model.reply((request) => request.prompt.startsWith("Your work was sent back"), write("right"), "Mended");
  const runId = await flow.call("runNow", { id: await flow.save(shipped), input: "the answer" });
  await flow.run(runId, ({ states }) => states.approve.status === "waiting");
  expect(model.requests("Make this change")).toEqual([]);
  const decide = () => flow.call("decide", { runId, nodeId: "approve", approved: true });
  await decide();
  await expect(decide()).rejects.toThrow(/already been answered/);

  const { status, states } = await flow.run(runId);
  expect([status, states.test.rejections, app.read("answer.txt")]).toEqual(["succeeded", 1, "right"]);
  expect(model.requests("Make this change")[0].prompt).toMatch(/the answer[\s\S]*Write answer\.txt/);
  expect(model.requests("sent back")[0].prompt).toContain("exited with 1");
  const offered = (text) => model.requests(text)[0].tools.filter((name) => /node_task|upstream/.test(name));
  expect([offered("Plan this"), offered("Review the")]).toEqual([
    ["complete_node_task"],
    ["complete_node_task", "reject_upstream"],
  ]);
});

test("branches run in parallel, and outputs reach a script as text", async () => {
  const { app, model, flow } = await setUp();
  const holds = [model.hold(), model.hold()];
  model.reply("do-a", { text: "$(touch owned) ", hold: holds[0], rest: "A" });
  model.reply("do-b", { text: "B", hold: holds[1], rest: "" });
  const runId = await flow.start(
    [agent("a"), agent("b"), script("join", 'echo "$WORKFLOW_INPUT|$OUTPUT_a|$OUTPUT_b"; ls', ["a", "b"])],
    "界",
  );
  await Promise.all(holds.map(({ reached }) => reached));
  for (const hold of holds) hold.release();
  expect((await flow.run(runId)).states.join.output).toBe("界|$(touch owned) A|B");
  expect(() => app.read("owned")).toThrow(/ENOENT/);
});

test("reject_upstream has a limit, and a failure or a cancel stops the other branches", async () => {
  const { model, flow } = await setUp();
  model.reply("do-critic", calling("reject_upstream", { reason: "Not good enough" }), "Sent back");
  const { status, states } = await flow.run(
    await flow.start([
      agent("writer"),
      agent("critic", ["writer"], { enable_reject_upstream: true, max_reject_count: 2 }),
    ]),
  );
  expect([status, states.writer.attempt]).toEqual(["failed", 3]);
  expect(states.critic.output).toMatch(/limit.*Not good enough/);

  const failed = await flow.run(
    await flow.start([
      script("slow", "tail -f /dev/null"),
      script("bad", "echo oops >&2; exit 3"),
      script("never", "true", ["bad"]),
    ]),
  );
  expect(failed.states).toMatchObject({
    slow: { status: "cancelled" },
    bad: { output: "oops\nThe script exited with 3." },
    never: { status: "pending" },
  });
  const runId = await flow.start([script("slow", "tail -f /dev/null")]);
  await flow.call("cancel", { runId });
  expect((await flow.run(runId)).status).toBe("cancelled");
});

test("a node fails with its deleted session, and a cancel takes back a message that is still queued", async () => {
  const { app, model, flow } = await setUp();
  const holds = [model.hold(), model.hold()];
  model.reply("do-doomed", { text: "Half", hold: holds[0] });
  const doomed = await flow.start([agent("doomed")]);
  await holds[0].reached;
  await app.api.sessions.delete.mutate({ sessionId: `${doomed}-doomed` });
  expect((await flow.run(doomed)).states.doomed).toMatchObject({ attempt: 1, output: "Its session was deleted." });

  const runId = await flow.start([agent("a"), { id: "ok", type: "approval", question: "Good?", after: ["a"] }]);
  await flow.run(runId, ({ states }) => states.ok.status === "waiting");
  const session = await app.services.sessions.open(`${runId}-a`);
  model.reply("a question", { text: "An ", hold: holds[1], rest: "answer" });
  await session.send({ id: "q", text: "a question", attachments: [], visibility: "visible" }, { id: "p", name: "P" });
  await holds[1].reached;
  await flow.call("decide", { runId, nodeId: "ok", approved: false, comment: "Again" });
  await expect.poll(() => session.head.queue).toHaveLength(1);
  await flow.call("cancel", { runId });
  await expect.poll(() => session.head.queue).toEqual([]);
  holds[1].release();
  await expect.poll(() => session.log.state.turns.at(-1).outcome?.reason).toBe("completed");
});

test("a run goes on after a restart that found its message queued", async () => {
  const { app, model, flow } = await setUp();
  const runId = await flow.start([agent("a"), { id: "ok", type: "approval", question: "Good?", after: ["a"] }]);
  await flow.run(runId, ({ states }) => states.ok.status === "waiting");
  const session = await app.services.sessions.open(`${runId}-a`);
  const hold = model.hold();
  model.reply("a question", { text: "An ", hold });
  await session.send({ id: "q", text: "a question", attachments: [], visibility: "visible" }, { id: "p", name: "P" });
  await hold.reached;
  await flow.call("decide", { runId, nodeId: "ok", approved: false, comment: "Again" });
  await expect.poll(() => session.head.queue).toHaveLength(1);
  await app.restart();
  expect((await flow.run(runId, ({ states }) => states.ok.status === "waiting")).states.a.attempt).toBe(2);
});

test("a closed workspace's schedule rests, and holds on to no agent type", async () => {
  const { app, call } = await setUp();
  const { workspaces } = app.services;
  const root = join(app.base, "other");
  mkdirSync(root);
  const workspaceId = (await workspaces.add({ root })).id;
  const id = await drive({ api: app.api, workspaceId }).save(schedule(daily, { agent_type: "researcher" }));
  await workspaces.remove(workspaceId);
  await makeOverdue(app);
  await expect
    .poll(async () => (await app.services.automations.list(workspaceId))[0].nextRunAt)
    .toBeGreaterThan(Date.now());
  expect(await app.services.automations.history(workspaceId, id)).toEqual([]);
  expect((await call("DELETE", "/api/agent-definitions/researcher")).message ?? "").not.toContain("Nightly");
});

test("in a team, a viewer starts nothing, shared memory is an admin's, and a run fails once its owner may not run", async () => {
  const team = await startTeam();
  const member = await team.join("editor");
  const { workspaceId } = member;
  const gate = { id: "ok", type: "approval", question: "Good?" };
  const runId = await drive(member).start([gate, script("touch", "touch ran", ["ok"])]);
  const approval = { runId, nodeId: "ok", approved: true };
  const fields = { type: "team_convention", content: "For all", group_id: "shared" };
  await expect(member.api.memory.save.mutate({ workspaceId, fields })).rejects.toThrow(/admin/);

  await team.services.team.roster.setRole(member.id, workspaceId, "viewer");
  const viewer = { ...team.client({ cookie: member.cookie }), workspaceId };
  await expect(drive(viewer).call("decide", approval)).rejects.toThrow(/right/);
  await expect(drive(viewer).save(schedule(daily))).rejects.toThrow(/right/);
  await drive(team.admin).call("decide", approval);
  expect((await drive(team.admin).run(runId)).states.touch.output).toContain("no longer has the right");
});

test("killed midway, a workflow resumes without running a finished node again", async () => {
  const model = await startModel();
  const server = await startServer({ env: model.env });
  onTestFinished(() => server.dispose().then(() => model.stop()));
  const flow = drive(server);
  const hold = model.hold();
  model.reply("do-second", { text: "Half", hold });
  model.reply((request) => request.prompt.includes("Go on with this task"), "Whole");
  const runId = await flow.start([
    script("count", "echo ran >> count.txt"),
    agent("first", ["count"]),
    agent("second", ["first"]),
  ]);
  await hold.reached;
  await server.restart("SIGKILL");
  expect(await flow.run(runId)).toMatchObject({ status: "succeeded", states: { second: { output: "Whole" } } });
  expect([server.read("count.txt"), model.requests("do-first").length]).toEqual(["ran\n", 1]);
});

test("a script that a restart cut off runs again only if a person says so", async () => {
  const { app, flow } = await setUp({ files: { "count.txt": "" } });
  const once = "echo ran >> count.txt; [ -e again ] || exec tail -f /dev/null";
  const runId = await flow.start([script("deploy", once)]);
  await expect.poll(() => app.read("count.txt")).toBe("ran\n");
  await app.restart();
  await flow.run(runId, ({ states }) => states.deploy.status === "waiting");
  app.write("again", "");
  expect(app.read("count.txt")).toBe("ran\n");
  await flow.call("decide", { runId, nodeId: "deploy", approved: true });
  expect(await flow.run(runId)).toMatchObject({ status: "succeeded" });
  expect(app.read("count.txt")).toBe("ran\nran\n");
});

test("a schedule's message is hidden, it approves nothing, and its runs never overlap", async () => {
  const { app, model, flow, run } = await setUp();
  model.reply("check things", calling("write_file", { path: "report.txt", content: "x" }), "Checked");
  const id = await flow.save(schedule(daily));
  await flow.call("runNow", { id });
  await model.waitForRequest("check things");
  const [{ sessionId }] = await flow.history(id, ([first]) => first?.sessionId);
  const chat = openChat(app, {}, sessionId);
  await chat.request();
  await expect(flow.call("runNow", { id })).rejects.toThrow(/still running/);
  await flow.call("save", { id, plan: schedule({ kind: "once", at: new Date(Date.now() + 1500).toISOString() }) });
  await flow.history(id, ([newest]) => newest.status === "skipped");
  await chat.answer("reject");
  await flow.history(id, (runs) => runs[1].status === "succeeded");
  expect(chat.state.turns[0].messages).toMatchObject([{ visibility: "hidden" }]);
  expect((await run({})).session_id).not.toBe(sessionId);
});

test("occasions missed while the server was down make one run", async () => {
  const { app, model, flow } = await setUp();
  const id = await flow.save(schedule(daily, { visibility: "silent" }));
  await makeOverdue(app);
  expect(await flow.history(id, ([run]) => run?.status === "succeeded")).toHaveLength(1);
  expect(model.requests()).toHaveLength(1);
  expect((await app.services.automations.list(app.workspaceId))[0].nextRunAt).toBeGreaterThan(Date.now());
});

test("cron follows its time zone across a change of the clocks", () => {
  const next = (after) =>
    new Date(
      nextOccasion({ kind: "cron", expr: "30 8 * * *", timezone: "Europe/Paris" }, Date.parse(after)),
    ).toISOString();
  expect([next("2027-03-27T00:00Z"), next("2027-03-27T07:30Z")]).toEqual([
    "2027-03-27T07:30:00.000Z",
    "2027-03-28T06:30:00.000Z",
  ]);
});

test("what cannot run is refused when saved, by name, and a type in use cannot be deleted", async () => {
  const { flow, call } = await setUp();
  const workflow = (...nodes) => ({ kind: "workflow", name: "Flow", nodes });
  for (const [plan, message] of [
    [workflow(agent("a", ["c"]), agent("b", ["a"]), agent("c", ["b"]), agent("d", ["c"])), "circle: a, b, c."],
    [workflow(agent("a", ["ghost"])), '"ghost"'],
    [workflow(agent("a"), agent("a")), 'Two nodes are named "a"'],
    [workflow(agent("a", [], { enable_reject_upstream: true })), "no agent node comes before"],
    [workflow(agent("a", [], { agent_type: "wizard" })), '"wizard"'],
    [schedule({ kind: "cron", expr: "61 * * * *", timezone: "UTC" }), '"61 * * * *"'],
    [schedule({ kind: "cron", expr: "* * * * * *", timezone: "UTC" }), "five fields"],
    [schedule({ kind: "cron", expr: "0 0 30 2 *", timezone: "UTC" }), "never"],
    [schedule({ kind: "cron", expr: "0 0 * * *", timezone: "Mars/Base" }), '"Mars/Base"'],
    [schedule({ kind: "once", at: "2020-01-01T00:00:00Z" }), "past"],
  ]) {
    await expect(flow.save(plan)).rejects.toThrow(message);
  }
  await flow.save(schedule(daily, { agent_type: "researcher" }));
  expect((await call("DELETE", "/api/agent-definitions/researcher")).message).toContain('schedule "Nightly"');
  expect((await call("PUT", "/api/agent-definitions/coder", { tools: ["reject_upstream"] })).status).toBe(400);
});
