import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { DIALECTS } from "@/test/contract/dialects";
import { startWithAgents } from "@/test/contract/harness";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";
import { NOW, OWN_KEY, TEAM_KEY } from "./support";

/** The command's own variables, and those of the agent that started it. */
const SHOW_ENVIRONMENTS = "env | cat - /proc/$PPID/environ /proc/$PPID/cmdline > seen.txt";

test.each(["claude-code-acp", "codex"])(
  "%s works in a team without ever holding the key",
  { timeout: 90_000 },
  async (backend) => {
    const model = await scriptedModel();
    const keys = { ANTHROPIC_API_KEY: TEAM_KEY, GEMINI_API_KEY: TEAM_KEY, OPENAI_API_KEY: TEAM_KEY };
    const env = { ...agentEnv(model, backend), ...keys };
    // Naming the keys here does not let them in.
    const team = await startTeam({ env: { ...env, WHEELHOUSE_SANDBOX_ENV: Object.keys(env).join() } });
    installAgents({ base: team.base, home: join(team.dataDir, "homes", team.workspaceId) });
    const { usage } = team.admin.api;
    await usage.setAssumedPrice.mutate({ usd: 1 });
    await usage.setBudget.mutate({ target: { scope: "team" }, usd: 0.01 });
    const look = DIALECTS[backend].shell(SHOW_ENVIRONMENTS);
    model.reply("look around", { tools: [look], usage: { input: 20_000, output: 5_000 } }, "Never asked for");
    const chat = openChat(team.admin, { backend });

    const sent = await chat.send("look around");
    await chat.answer("allow");
    const spent = {
      reason: "failed",
      failure: { kind: "budget", message: "The team's monthly budget of $0.01 is spent." },
    };
    expect((await chat.ended(sent)).outcome).toMatchObject(spent);
    expect((await chat.say("refused one")).outcome).toMatchObject(spent);
    expect(model.requests()).toHaveLength(1);

    const member = await team.join("editor");
    await member.api.providers.ownKeys.save.mutate({
      id: backend === "codex" ? "openai" : "anthropic",
      apiKey: OWN_KEY,
    });
    const probes = model.requests("Reply with OK.").length;
    model.reply("carry on", { tools: [DIALECTS[backend].shell(`${SHOW_ENVIRONMENTS}.2`)] }, "Finished");
    const theirs = openChat(member, {}, chat.sessionId);
    const next = await theirs.send("carry on");
    await theirs.answer("allow");
    expect(replyOf(await theirs.ended(next))).toBe("Finished");
    expect(model.requests().at(-1).raw).toMatch(/look around.*refused one.*carry on/s);

    await team.services.sessions.open(chat.sessionId).then((session) => session.releaseAgent());
    const received = [...model.requests(), ...model.titleRequests()];
    const keysOf = (prompt: string) =>
      model.requests(prompt).map(({ headers }) => /dummy[\w-]*/.exec(JSON.stringify(headers))[0]);
    expect([keysOf("look around")[0], ...keysOf("carry on")]).toEqual([TEAM_KEY, OWN_KEY, OWN_KEY]);
    await expect.poll(async () => (await usage.report.query(NOW)).total.calls).toBe(received.length - probes);

    const [token] = /wh-agent-[\w-]+/.exec(readFileSync(join(team.folder, "seen.txt"), "latin1"));
    const ended = await fetch(`${team.url}api/model-proxy/v1/models`, { headers: { "x-api-key": token } });
    expect(ended.status).toBe(401);
    const files = readdirSync(team.base, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    expect(paths.filter((path) => [TEAM_KEY, OWN_KEY].some((key) => readFileSync(path).includes(key)))).toEqual([]);
  },
);

test("without a team, a hosted agent's own figures are recorded once a turn", { timeout: 60_000 }, async () => {
  const { model, app } = await startWithAgents("claude-code-acp", { git: false });
  model.reply("hello", { text: "Hi", usage: { input: 20_000, output: 5_000 } });
  const chat = openChat(app, { backend: "claude-code-acp" });
  const { usage } = await chat.say("hello");
  expect(usage.costUsd).toBeGreaterThan(0.01);
  expect((await app.api.usage.report.query(NOW)).total).toMatchObject({ calls: 1, ...usage });
  await app.api.usage.setBudget.mutate({ target: { scope: "team" }, usd: 0.01 });
  expect((await chat.say("again")).outcome).toMatchObject({ failure: { kind: "budget" } });
  expect(model.requests("again")).toEqual([]);
});
