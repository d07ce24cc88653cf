import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildCatalogue, NO_EDITS } from "@/server/agent-types/catalogue";
import { makeRecipe } from "@/server/agent-types/recipe";
import { packageRoot } from "@/test/support/workspace";
import { startApi } from "./support";

async function setUp(options?) {
  const api = await startApi(options);
  const folder = join(api.app.dataDir, "config");
  async function put(path, body) {
    const answer = await api.call("PUT", `/api/${path}`, body);
    expect(answer, answer.message).toMatchObject({ status: 200, success: true });
  }
  return {
    ...api,
    folder,
    put,
    /** Saves the type `custom` and runs a new session of it. */
    async runAs(definition, body = {}) {
      await put("agent-definitions/custom", definition);
      return api.run({ agent_type: "custom", new_session: true, ...body });
    },
    writeConfig(name, content) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, name), content);
    },
    reload: () => api.call("POST", "/api/agent-definitions/reload"),
    types: async () => (await api.call("GET", "/api/agent-definitions/config")).config.agents,
  };
}

test("the shipped configuration passes its own cross-check", async () => {
  const { writeConfig, reload } = await setUp();
  writeConfig("agents_config.json", "");
  expect(await reload()).toMatchObject({ status: 200 });
});

test("tools and disallowed_tools decide what is offered, and a tool outside the set is not run", async () => {
  const { app, model, runAs, call } = await setUp();
  const offered = async (tools, disallowed_tools = null) =>
    (await runAs({ tools, disallowed_tools })).request.tools.toSorted();
  const all = (await call("GET", "/api/tools")).tools.map(({ name }) => name).toSorted();
  expect(await offered(["*"])).toEqual(all);
  expect(await offered(null)).toEqual(["complete_task", "send_message"]);
  expect(await offered([])).toEqual([]);
  expect(await offered(["grep", "glob", "bash"], ["bash"])).toEqual(["glob", "grep"]);
  expect(await offered(["*"], ["write_file", "send_message"])).toEqual(
    all.filter((name) => !["write_file", "send_message"].includes(name)),
  );

  model.reply("anyway", { tools: [{ name: "write_file", input: { path: "a.txt", content: "x" } }] }, "Done");
  const { request } = await runAs({}, { prompt: "anyway", mode: "autonomous" });
  expect(request.toolResults.join()).toContain("write_file");
  expect(existsSync(join(app.folder, "a.txt"))).toBe(false);
});

test("a type names MCP tools one by one, and a name that the server lacks is refused", async () => {
  const { app, runAs, call } = await setUp();
  const args = [join(packageRoot, "examples/mcp-env-info/server.js")];
  await app.api.mcp.save.mutate({ name: "env", transport: { type: "stdio", command: "node", args }, isNew: true });
  const tool = "mcp__env__get_env_info";
  expect((await runAs({ tools: [tool] })).request.tools).toEqual([tool]);
  expect((await runAs({ tools: ["*"] })).request.tools).toContain(tool);
  expect((await runAs({ disallowed_tools: [tool] })).request.tools).not.toContain(tool);
  for (const name of ["mcp__env__*", "mcp__env__get_info"]) {
    expect((await call("PUT", "/api/agent-definitions/custom", { disallowed_tools: [name] })).message).toContain(
      `no tool "${name}"`,
    );
  }
});

test("model, model_params, max_turns, the prompt fields and extension_options reach the model", async () => {
  const { model, put, runAs } = await setUp();
  await put("prompt-templates/own", {
    sections: [
      { name: "second", order: 2, content: "{{custom_append}} {{unknown}}" },
      { name: "first", order: 1, content: "For {{team}} in {{tone}}." },
      { name: "off", order: 3, content: "Never", enabled: false },
    ],
    template_variables: [{ key: "tone", default: "plain words" }],
  });
  const step = (path) => ({ tools: [{ name: "list_files", input: { path } }] });
  model.reply("loop", step("."), step("a"), step("b"), "Done");
  const { request, end } = await runAs(
    {
      tools: ["list_files"],
      model: "anthropic:other:model",
      model_params: { temperature: 0.25 },
      max_turns: 2,
      prompt_template: "own",
      system_prompt_template: "Serve {{team}}.",
      extension_options: { team: "payments" },
    },
    { prompt: "loop" },
  );
  expect(request).toMatchObject({
    model: "other:model",
    body: { temperature: 0.25 },
    system: "For payments in plain words.\n\nServe payments. {{unknown}}",
  });
  expect([model.requests().length, end.subType]).toEqual([2, "max_turn_requests"]);
});

test("rules and skills are filtered by the type's switches and groups", async () => {
  const { put, runAs, call } = await setUp();
  for (const kind of ["rule", "skill"]) {
    await call("POST", `/api/${kind}s/groups`, { id: "web" });
    await put(`${kind}s/${kind}-web`, { body: "text", description: "d", groupIds: ["web"] });
    await put(`${kind}s/${kind}-plain`, { body: "text", description: "d" });
  }
  const seen = async (definition) =>
    [...new Set((await runAs(definition)).request.prompt.match(/(rule|skill)-(web|plain)/g))].sort();
  expect(await seen({})).toEqual(["rule-plain", "rule-web", "skill-plain", "skill-web"]);
  expect(await seen({ visible_rule_group_ids: ["web"], visible_skill_group_ids: ["default"] })).toEqual([
    "rule-web",
    "skill-plain",
  ]);
  expect(await seen({ include_rules: false })).toEqual(["skill-plain"]);
  expect(await seen({ include_skills: false })).toEqual([]);
  expect(await call("DELETE", "/api/rules/groups/web")).toMatchObject({
    status: 409,
    message: expect.stringContaining('agent type "custom"'),
  });
});

test("a change applies to new sessions only, also across a restart", async () => {
  const { app, run, put } = await setUp();
  await put("agent-definitions/main", { system_prompt_template: "Old words" });
  const { session_id } = await run({});
  await put("agent-definitions/main", { system_prompt_template: "New words" });
  await app.restart();
  expect((await run({ session_id })).request.system).toContain("Old words");
  expect((await run({ new_session: true })).request.system).toContain("New words");
});

test("what is unknown, unenforceable or in use is refused by name", async () => {
  const { call, put, types } = await setUp();
  for (const [body, named] of [
    [{ tools: ["teleport"] }, 'tool "teleport"'],
    [{ tools: ["*", "bash"] }, '"*"'],
    [{ disallowed_tools: ["bsah"] }, 'tool "bsah"'],
    [{ prompt_template: "constructor" }, 'template "constructor"'],
    [{ model: "nobody:m" }, 'provider "nobody"'],
    [{ model: "bare" }, "provider_id:model_name"],
    [{ provider_type: "openai" }, "provider_type"],
    [{ backend: "nope" }, 'backend "nope"'],
    [{ visible_skill_group_ids: ["nope"] }, 'skill group "nope"'],
    [{ model_params: { temprature: 1 } }, "temprature"],
    [{ model_params: { stream_timeout: 1e7 } }, "at most 300"],
    [{ backend: "codex", tools: ["read_file"] }, "cannot honour"],
    [{ agent_type: "main" }, "already exists"],
  ]) {
    expect(await call("POST", "/api/agent-definitions", { agent_type: "bad", ...body })).toMatchObject({
      status: 400,
      detail: expect.stringContaining(named),
    });
  }
  expect((await call("PUT", "/api/prompt-templates/main", { extends: "subagent" })).message).toContain("circle");
  const sections = [{ name: "a", stacks: ["rust", "Rusty"] }];
  expect((await call("PUT", "/api/prompt-templates/own", { sections })).message).toMatch(/^[^.]*no stack "Rusty".$/);

  await put("prompt-templates/own", {});
  await put("agent-definitions/user", { prompt_template: "own" });
  for (const [method, body] of [["DELETE"], ["PUT", { rename: "other" }]]) {
    expect(await call(method, "/api/prompt-templates/own", body)).toMatchObject({
      status: 409,
      message: expect.stringContaining('agent type "user"'),
    });
    expect((await call(method, "/api/agent-definitions/main", body)).status).toBe(409);
  }
  await put("agent-definitions/user", { rename: "renamed" });
  await call("DELETE", "/api/agent-definitions/coder");
  expect(Object.keys(await types())).toEqual(["main", "reviewer", "researcher", "compressor", "renamed"]);
  expect((await call("DELETE", "/api/agent-definitions/coder")).status).toBe(404);
});

test("the documented files load as people save them, and an edit keeps their comments and stores only what differs", async () => {
  const { writeConfig, reload, types, put, folder, run, app } = await setUp({
    files: { "package.json": "{}" },
    env: { PROMPT_VERSION: "terse" },
  });
  expect(app.services.agentTypes.problem()).toContain('PROMPT_VERSION is "terse"');
  const page = readFileSync(join(packageRoot, "docs/agent-types.md"), "utf8");
  for (const [, text, name] of page.matchAll(/```jsonc\n(\/\/ (\S+)\n.*?)```/gs))
    writeConfig(name, `\ufeff${text.replaceAll("\n", " \r\n")}`);
  expect((await reload()).message).toContain("Done");
  expect(app.services.agentTypes.problem()).toBeNull();
  expect(await types()).toMatchObject({
    reviewer: { max_turns: 20, prompt_template: "subagent" },
    docs: { description: "Writes documentation" },
  });

  const { request, session_id } = await run({});
  for (const text of ["You are the coding agent", "Commit messages are in English", "Answer in few words"])
    expect(request.system).toContain(text);
  expect(request.system).not.toContain("clippy");
  expect((await app.api.sessions.describe.query({ sessionId: session_id })).config.promptVersion).toBe("terse");
  app.write("Cargo.toml", "[package]");
  expect((await run({ new_session: true })).request.system).toContain("clippy");
  expect(await app.api.agentTypes.versionResults.query()).toMatchObject([
    { agentType: "main", version: "terse", sessions: 2, turns: 2, failed: 0 },
  ]);

  await put("agent-definitions/coder", { ...(await types()).coder, max_turns: 7 });
  const saved = readFileSync(join(folder, "agents_config.json"), "utf8");
  expect(saved).toContain("// agents_config.json");
  expect(saved.replace(/\s/g, "")).toContain('"coder":{"max_turns":7}');
  expect(readdirSync(folder).sort()).toEqual(["agents_config.json", "prompts_config.json"]);
});

test("a broken file is reported with its line, and the last good configuration stays, also after a restart", async () => {
  const { app, put, writeConfig, reload, types, call, folder } = await setUp();
  await put("agent-definitions/good", { description: "Kept" });
  for (const [text, message] of [
    [Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
    ['{\n"agents": {\n"a": { "tools": ["teleport"] }}}', 'tool "teleport"'],
    ['{\n"agents": {\n"a": { "max_turns": "ten" }}}', "line 3: agents.a.max_turns"],
    ['{\n"agents": {\n"a": {},\n"a": {}}}', 'line 4: "a" is given twice'],
    ['{\n"agents": {\n"a": {}\n"b": {}}}', "agents_config.json, line 4: comma expected"],
  ]) {
    writeConfig("agents_config.json", text);
    expect(await reload()).toMatchObject({ status: 400, message: expect.stringContaining(message) });
    expect((await types()).good.description).toBe("Kept");
  }
  await app.restart();
  expect(await call("GET", "/api/agent-definitions/config")).toMatchObject({
    problem: expect.stringContaining("line 4"),
    config: { agents: { good: {} } },
  });
  expect((await call("PUT", "/api/agent-definitions/other", {})).message).toContain("line 4");
  expect(readFileSync(join(folder, "agents_config.json"), "utf8")).toContain('"b": {}');
});

test("versions are split by weight", () => {
  const versions = {
    a: { weight: 3, sections: [] },
    never: { weight: 0, sections: [] },
    b: { weight: 1, sections: [] },
  };
  const catalogue = buildCatalogue({ ...NO_EDITS, "prompts_config.json": { agents: { main: { versions } } } });
  const chosen = [0, 0.74, 0.75, 0.99].map(
    (roll) => makeRecipe(catalogue, "coder", { pinned: undefined, roll }).promptVersion,
  );
  expect(chosen).toEqual(["a", "a", "b", "b"]);
});
