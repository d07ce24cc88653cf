import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { addDays, monthStart } from "@/lib/days";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";
import { keysFor, NOW, OWN_KEY, TEAM_KEY } from "./support";

/** 60 cents at the list price of the scripted default model. */
const COSTLY = { input: 100_000, output: 20_000 };
const SONNET = "claude-sonnet-4-5";
/** A message that is not shown gets no title, whose call would race with the counts. */
const UNTITLED = { visibility: "hidden" } as const;

test("one person's calls are recorded once each, and outlast undo, deletion and a restart", async () => {
  const model = await scriptedModel();
  const app = await startApp({ env: model.env, files: { "a.txt": "x" } });
  model.reply("look", { tools: [{ name: "read_file", input: { path: "a.txt" } }], usage: COSTLY }, "Seen");
  const chat = openChat(app);
  const turn = await chat.say("look");
  await chat.until(({ head }) => head.title === "Scripted title");
  await chat.undo(turn);
  await app.api.sessions.delete.mutate({ sessionId: chat.sessionId });
  await app.restart();

  const report = await app.api.usage.report.query(NOW);
  expect(model.requests().length + model.titleRequests().length).toBe(3);
  expect(report.total).toMatchObject({ calls: 3, inputTokens: 100_200, outputTokens: 20_020, unpricedTokens: 0 });
  expect(report.total.costUsd).toBeCloseTo(0.6009, 3);
  expect(report.models[0].name).toBe(SONNET);
  expect(report.workspaces).toMatchObject([{ id: app.workspaceId, calls: 3 }]);
  expect((await app.api.usage.report.query({ from: "2020-01-01", to: "2020-12-31" })).total.calls).toBe(0);
  await expect(app.api.usage.report.query({ from: NOW.to, to: NOW.from })).rejects.toThrow("ends before it starts");
  await expect(app.api.usage.report.query({ from: "2020-01-01", to: NOW.to })).rejects.toThrow("at most 366 days");
});

test("a stopped call is estimated, and an unknown price counts as the assumed one", async () => {
  const model = await scriptedModel();
  const app = await startApp({ env: { ...model.env, WHEELHOUSE_MODEL: "anthropic:unlisted" } });
  const hold = model.hold();
  model.reply("slow", { text: "x".repeat(400), hold });
  const chat = openChat(app);
  const sent = await chat.send("slow", UNTITLED);
  await chat.until(({ turns }) => turns[0] && replyOf(turns[0]).length === 400);
  await chat.stop();
  await chat.ended(sent);
  const { total } = await app.api.usage.report.query(NOW);
  expect(total).toMatchObject({ calls: 1, outputTokens: 100, costUsd: 0, unpricedTokens: total.inputTokens + 100 });
  expect(total.inputTokens).toBeGreaterThan(500);

  await app.api.usage.setBudget.mutate({ target: { scope: "team" }, usd: 0.001 });
  expect((await chat.say("more", UNTITLED)).outcome).toMatchObject({ failure: { kind: "budget" } });
  await app.api.usage.setAssumedPrice.mutate({ usd: 0 });
  model.reply("again", "Fine");
  expect((await chat.say("again", UNTITLED)).outcome).toEqual({ reason: "completed" });
});

test("a spent budget stops a turn at its next call, keeps its work, and renews with the month", async () => {
  const model = await scriptedModel();
  const app = await startApp({ env: model.env });
  await app.api.usage.setBudget.mutate({ target: { scope: "workspace", id: app.workspaceId }, usd: 0.5 });
  const write = { name: "write_file", input: { path: "kept.txt", content: "kept" } };
  model.reply("long job", { text: "Writing.", tools: [write], usage: COSTLY }, "Never asked for");
  const chat = openChat(app, { mode: "accept_edits" });

  const cut = await chat.say("long job", UNTITLED);
  expect(cut.outcome).toMatchObject({ failure: { message: "This workspace's monthly budget of $0.50 is spent." } });
  expect(replyOf(cut)).toBe("Writing.");
  expect(readFileSync(join(app.folder, "kept.txt"), "utf8")).toBe("kept");
  expect((await chat.say("refused one", UNTITLED)).outcome).toMatchObject({ failure: { kind: "budget" } });
  expect(model.requests()).toHaveLength(1);

  vi.setSystemTime(monthStart(NOW.to, 1));
  onTestFinished(() => void vi.useRealTimers());
  model.reply("carry on", "Finished");
  expect(replyOf(await chat.say("carry on", UNTITLED))).toBe("Finished");
  expect(model.requests().at(-1).raw).toMatch(/long job.*kept\.txt.*refused one.*carry on/s);
});

test("in one session each person spends their own key and budget, and sees only their own use", async () => {
  const model = await scriptedModel();
  const team = await startTeam({ env: { ...model.env, ANTHROPIC_API_KEY: TEAM_KEY } });
  const [keyed, plain] = [await team.join("editor", "Keyed"), await team.join("editor", "Plain")];
  await keyed.api.providers.ownKeys.save.mutate({ id: "anthropic", apiKey: ` ${OWN_KEY}\n` });
  await team.admin.api.usage.setBudget.mutate({ target: { scope: "everyone" }, usd: 0.5 });
  model.reply("ask", { text: "Done", usage: COSTLY });
  const first = openChat(keyed);
  const second = openChat(plain, {}, first.sessionId);

  await first.say("ask 1", UNTITLED);
  await second.say("ask 2", UNTITLED);
  expect((await second.say("refused", UNTITLED)).outcome).toMatchObject({
    failure: { message: "The sender's monthly budget of $0.50 is spent." },
  });
  await first.say("ask 3", UNTITLED);
  await team.admin.api.usage.setBudget.mutate({ target: { scope: "person", id: plain.id }, usd: 5 });
  await team.admin.api.usage.setBudget.mutate({ target: { scope: "team" }, usd: 1 });
  await second.say("ask 4", UNTITLED);
  expect(keysFor(model, "ask")).toEqual([OWN_KEY, TEAM_KEY, OWN_KEY, TEAM_KEY]);
  await keyed.api.providers.ownKeys.remove.mutate({ id: "anthropic" });
  expect((await first.say("ask 5", UNTITLED)).outcome).toMatchObject({
    failure: { message: "The team's monthly budget of $1.00 is spent." },
  });

  const all = await team.admin.api.usage.report.query(NOW);
  const paid = all.people.map(({ name, calls, ownUsd }) => `${name} ${calls} ${ownUsd.toFixed(2)}`);
  expect(paid.sort()).toEqual(["Keyed 2 1.20", "Plain 2 0.00"]);
  const own = await plain.api.usage.report.query(NOW);
  expect([own.total.calls, own.people.map(({ name }) => name)]).toEqual([2, ["Plain"]]);
  const mine = await plain.api.usage.myBudgets.query({ workspaceId: team.workspaceId });
  expect(mine.map(({ usd, spentUsd }) => `${spentUsd.toFixed(2)}/${usd}`)).toEqual(["1.20/5", "1.20/1"]);
  await expect(plain.api.usage.setBudget.mutate({ target: { scope: "team" }, usd: null })).rejects.toThrow(
    "Only an admin",
  );
});

test("a member's key is never shown or stored plain, and goes only where an admin pointed the server", async () => {
  const [model, elsewhere] = [await scriptedModel(), await scriptedModel()];
  const team = await startTeam({ env: model.env });
  const member = await team.join("editor");
  const { ownKeys } = member.api.providers;
  await ownKeys.save.mutate({ id: "anthropic", apiKey: OWN_KEY });
  const shown = [await ownKeys.list.query(), await team.admin.api.providers.overview.query()];
  expect(shown[0][0]).toMatchObject({ id: "anthropic", hasOwnKey: true, hasTeamKey: true });
  expect((await team.admin.api.providers.ownKeys.list.query())[0].hasOwnKey).toBe(false);
  expect(JSON.stringify(shown)).not.toContain(OWN_KEY);
  for (const file of readdirSync(team.dataDir).filter((name) => name.startsWith("wheelhouse.db"))) {
    expect(readFileSync(join(team.dataDir, file), "latin1")).not.toContain(OWN_KEY);
  }

  const baseUrl = elsewhere.url;
  await expect(ownKeys.save.mutate({ id: "anthropic", apiKey: OWN_KEY, baseUrl })).rejects.toThrow("baseUrl");
  await expect(ownKeys.save.mutate({ id: "custom", apiKey: OWN_KEY })).rejects.toThrow("no provider");
  await expect(member.api.providers.save.mutate({ kind: "custom", baseUrl })).rejects.toThrow("Only an admin");
  const model_provider = { id: "anthropic", base_url: baseUrl, default_model: SONNET };
  const body = JSON.stringify({ prompt: "hello", model_provider });
  const refused = await member.fetch("/chat", { method: "POST", body });
  expect([refused.status, (await refused.json()).message]).toEqual([403, expect.stringContaining("base_url")]);

  await team.admin.api.providers.save.mutate({ id: "anthropic", kind: "anthropic", baseUrl, apiKey: TEAM_KEY });
  expect((await openChat(member).say("moved")).outcome).toMatchObject({
    failure: { message: expect.stringContaining("changed since your key was entered") },
  });
  expect(elsewhere.requests("moved")).toEqual([]);

  await team.admin.api.people.remove.mutate({ personId: member.id });
  expect(team.services.providers.ownKeys.slots(member.id).some(({ hasOwnKey }) => hasOwnKey)).toBe(false);
});

test("a key that a request brought serves its sender only", async () => {
  const model = await scriptedModel();
  const team = await startTeam({ env: { ...model.env, ANTHROPIC_API_KEY: TEAM_KEY } });
  const model_provider = { id: "anthropic", base_url: model.url, api_key: OWN_KEY, default_model: SONNET };
  const body = JSON.stringify({ prompt: "ask 1", model_provider });
  const { session_id: sessionId } = (await (await team.admin.fetch("/chat", { method: "POST", body })).json()).data;
  const member = await team.join("editor");
  const chat = openChat(member, {}, sessionId);
  await chat.until(({ turns }) => turns[0]?.outcome);

  expect((await chat.say("ask 2")).outcome).toMatchObject({
    failure: { message: expect.stringContaining("someone else's request") },
  });
  await member.api.sessions.configure.mutate({ sessionId, config: { model: `anthropic:${SONNET}` } });
  await chat.say("ask 3");
  expect(keysFor(model, "ask")).toEqual([OWN_KEY, TEAM_KEY]);
});

test("a person's key alone gives them a model, and nobody else", async () => {
  const [model, team] = [await scriptedModel(), await startTeam()];
  const { providers, backends } = team.services;
  const models = { large: SONNET, small: SONNET };
  providers.register({
    id: "vendor",
    name: "Vendor",
    format: () => "anthropic",
    usualUrl: model.url,
    needsKey: true,
    models,
  });
  await team.admin.api.providers.ownKeys.save.mutate({ id: "vendor", apiKey: OWN_KEY });
  const member = await team.join("editor");
  const states = [team.admin, member].map(async ({ id }) => (await backends.get("builtin").status(id)).state);
  expect(await Promise.all(states)).toEqual(["ready", "not_configured"]);
  await openChat(team.admin).say("ask 1");
  expect((await openChat(member).say("ask 2")).outcome).toMatchObject({ failure: { kind: "not_configured" } });
  expect(keysFor(model, "ask")).toEqual([OWN_KEY]);
});

test("a long period counts each of its days once, and no other", async () => {
  const app = await startApp();
  const amounts = { calls: 1, input_tokens: 2, output_tokens: 3, cost_usd: 0.5, unpriced_tokens: 0 };
  const key = { person_id: "owner", workspace_id: app.workspaceId, model: SONNET, payer: "team" };
  const rows = Array.from({ length: 40 }, (_, at) => ({ day: addDays("2020-01-01", at), ...key, ...amounts }));
  await app.services.db.insertInto("usage_days").values(rows).execute();
  const { days, models } = await app.api.usage.report.query({ from: "2020-01-02", to: "2020-01-31" });
  expect(days.map(({ id }) => id)).toEqual(rows.slice(1, 31).map(({ day }) => day));
  expect(models).toMatchObject([{ calls: 30, inputTokens: 60, costUsd: 15 }]);
});
