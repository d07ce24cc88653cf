import { expect, test } from "vitest";
import { AUDIT_PAGE, createAudit, MAX_FAILED_SIGN_INS_A_MINUTE } from "@/server/audit";
import { startApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import { postJson } from "@/test/support/people";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";

const bash = (command) => ({ tools: [{ name: "bash", input: { command } }] });
const lines = ({ entries }) =>
  entries
    .toReversed()
    .map(({ actor, action, outcome, target }) => `${actor?.name ?? "-"} ${action} ${outcome} ${target}`.trim());

test("a team's sign-ins, shares, approvals, commands and changes are recorded, without secrets or messages", async () => {
  const model = await scriptedModel();
  const team = await startTeam({ env: { ...model.env, GEMINI_API_KEY: "gemini-dummy-value" } });
  const { admin, workspaceId } = team;
  const editor = await team.join("editor", "Editor");
  const page = async (kind) => lines(await admin.api.audit.page.query({ kind }));

  await postJson(team.url, "/sign-in", { email: editor.email, password: "a wrong password" });
  await team.client({ "x-api-key": "a-wrong-key" }).fetch("/api/me");
  await team.signIn(editor.email);
  expect(await page("sign_in")).toEqual(
    expect.arrayContaining([`- sign_in.failed failed ${editor.email}`, "- sign_in.failed failed", "Editor sign_in ok"]),
  );

  const long = `touch b # ${"x".repeat(5000)} the end`;
  model.reply("quiet words", bash("touch a gemini-dummy-value"), bash(long), bash("touch c"), "Done");
  const chat = openChat(editor);
  const sent = await chat.send("quiet words", { visibility: "silent" });
  const asAdmin = openChat(admin, {}, chat.sessionId);
  for (const answer of ["allow", "allow", "reject"] as const) await asAdmin.answer(answer);
  await chat.ended(sent);
  await editor.api.terminals.create.mutate({ workspaceId, command: "true", env: { A: "terminal-secret" } });
  expect(await page("command")).toEqual([
    "Editor agent.command ok touch a [redacted]",
    `Editor agent.command ok ${long}`,
    "Editor agent.command refused touch c",
    "Editor terminal.opened ok",
  ]);
  expect((await page("approval")).map((line) => line.slice(0, 36))).toEqual([
    "Admin permission.allowed ok touch a ",
    "Admin permission.allowed ok touch b ",
    "Admin permission.rejected ok touch c",
  ]);

  const share = await editor.api.shares.create.mutate({ sessionId: chat.sessionId, kind: "watch", days: 1 });
  expect(await page("share")).toContain(`Editor share.created ok ${share.id}`);

  const transport = { type: "http", url: "http://127.0.0.1:9/mcp?k=query-secret" } as const;
  const server = { name: "tickets", enabled: false, transport, secrets: { Authorization: "header-secret" } };
  await admin.api.mcp.save.mutate(server);
  await expect(editor.api.mcp.save.mutate(server)).rejects.toThrow("admin");
  await editor.api.sessions.configure.mutate({ sessionId: chat.sessionId, config: { mode: "autonomous" } });
  for (const person of [admin, editor]) await person.fetch("/api/agent-definitions/reload", { method: "POST" });
  await admin.fetch("/api/prompt-templates/nowhere", { method: "DELETE" });
  expect((await page("config")).slice(-6)).toEqual([
    "Admin mcp.save ok tickets",
    "Editor mcp.save refused",
    "Editor sessions.configure ok",
    "Admin POST /api/agent-definitions/reload ok",
    "Editor POST /api/agent-definitions/reload refused",
    "Admin DELETE /api/prompt-templates/:name failed nowhere",
  ]);

  const everything = await (await admin.fetch("/api/audit/export?format=jsonl")).text();
  expect(everything).toContain("mode: autonomous");
  expect(everything).not.toMatch(/-secret|dummy-value|quiet words|password"?: ?"?a |a wrong|a test password|wrong-key/);
  expect(everything).not.toContain(share.token);
  expect((await editor.fetch("/api/audit/export")).status).toBe(403);
});

test("one person's sign-ins and a script's commands are recorded, and outlast a restart", async () => {
  const model = await scriptedModel();
  const app = await startApp({ env: model.env });
  for (const token of ["mistyped", app.token]) await fetch(`${app.url}?token=${token}`, { redirect: "manual" });
  model.reply("look", bash("ls nowhere"), bash("sudo true"), "Done");
  const body = JSON.stringify({ prompt: "look", project_id: app.workspaceId, mode: "autonomous" });
  const { data } = await (await app.fetch("/chat", { method: "POST", body })).json();
  await openChat(app, {}, data.session_id).until(({ turns }) => turns[0]?.outcome);
  await app.restart();
  const page = await app.api.audit.page.query({});
  expect(lines(page)).toEqual([
    "- sign_in.failed failed",
    "Owner sign_in ok",
    "Owner sessions.configure ok",
    "Owner agent.command failed ls nowhere",
    "Owner agent.command refused sudo true",
    expect.stringContaining("Owner guard.blocked refused"),
  ]);
  expect(page.entries.at(-1).address).toBe("127.0.0.1");

  const { workspaceId } = app;
  const plan = { kind: "workflow", name: "Check", nodes: [{ id: "check", type: "script", command: "exit 3" }] };
  const id = await app.api.automations.save.mutate({ workspaceId, plan });
  await app.api.automations.runNow.mutate({ workspaceId, id });
  await expect
    .poll(async () => lines(await app.api.audit.page.query({ kind: "command" })))
    .toContain("Owner automation.script failed exit 3");
});

test("search takes its words literally, pages lose nothing, and an export's cells stay text", async () => {
  const app = await startApp();
  const record = (target) => app.services.audit.record({ kind: "command", action: "agent.command", target });
  const numbered = Array.from({ length: 1200 }, (_, n) => `step ${n}`);
  const awkward = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", 'Ünïcode 100%, "a_b"\nnext'];
  for (const target of [...numbered, ...awkward]) record(target);

  const targets = async (query) => (await app.api.audit.page.query({ query })).entries.map(({ target }) => target);
  for (const query of ["%", "_", " üNÏ  next "]) expect(await targets(query)).toEqual([awkward.at(-1)]);
  const seen = [];
  let before;
  do {
    const { entries, next } = await app.api.audit.page.query({ query: "step", before });
    expect(entries).toHaveLength(AUDIT_PAGE);
    seen.push(...entries.map(({ target }) => target));
    record("step that came later");
    before = next;
  } while (before);
  expect(seen).toEqual(numbered.toReversed());

  const csv = await (await app.fetch("/api/audit/export?format=csv")).text();
  expect(csv.match(/"time","kind"/g)).toHaveLength(1);
  for (const cell of awkward.slice(0, -1)) expect(csv).toContain(`,"'${cell}",`);
  expect(csv).toContain(',"Ünïcode 100%, ""a_b""\nnext",');
  const jsonl = await (await app.fetch("/api/audit/export?format=jsonl")).text();
  const exported = jsonl
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line).target);
  expect(exported.slice(-1208)).toEqual([...numbered, ...awkward].toReversed());
  expect(await (await app.fetch("/api/audit/export?format=jsonl&kind=share")).text()).toBe("");
  expect((await app.fetch("/api/audit/export?format=xml")).status).toBe(400);
});

test("a flood of failed sign-ins leaves a bounded record", async () => {
  const { audit } = (await startApp()).services;
  for (let n = 0; n < 1000; n++) audit.record({ kind: "sign_in", action: "sign_in.failed", outcome: "failed" });
  const { entries } = await audit.page({ query: "" }, undefined, 1000);
  // The loop can straddle two minutes.
  expect(entries.length).toBeLessThanOrEqual(2 * (MAX_FAILED_SIGN_INS_A_MINUTE + 1));
  expect(entries.map(({ action }) => action)).toContain("sign_in.flood");
});

test("the oldest entries of a kind go, and failed sign-ins push out nothing else", async () => {
  const audit = createAudit((await startApp()).services, 3);
  audit.record({ kind: "sign_in", action: "sign_in", target: "kept" });
  audit.record({ kind: "share", action: "share", target: "kept" });
  for (let n = 0; n < 10; n++) {
    audit.record({ kind: "sign_in", action: "sign_in.failed", outcome: "failed", target: `f${n}` });
    audit.record({ kind: "command", action: "agent.command", target: `c${n}` });
  }
  const { entries } = await audit.page({ query: "" });
  expect(entries.map(({ target }) => target).join(" ")).toBe("c9 f9 c8 f8 c7 f7 kept kept");
});
