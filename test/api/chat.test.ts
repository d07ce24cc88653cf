import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OPERATIONS } from "@/server/api/operations";
import { openChat } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { packageRoot } from "@/test/support/workspace";
import { startApi, textOf } from "./support";

test("a request goes to the named session, else the project's last, and a repeated one runs once", async () => {
  const { app, model, run, chat, call } = await startApi();
  const [first, second] = await Promise.all([run({ prompt: "one" }), run({ prompt: "two" })]);
  expect([first.project_id, second.session_id]).toEqual([app.workspaceId, first.session_id]);
  const fresh = await run({ new_session: true, request_id: "r 1/é" });
  expect(fresh.session_id).not.toBe(first.session_id);
  expect((await run({})).session_id).toBe(fresh.session_id);

  const count = model.requests().length;
  await app.restart();
  const again = await Promise.all([1, 2].map(() => chat({ prompt: "hello", new_session: true, request_id: "r 1/é" })));
  expect(again.map(({ session_id }) => session_id)).toEqual([fresh.session_id, fresh.session_id]);
  expect(model.requests()).toHaveLength(count);

  const other = await run({ project_id: "brand-new" });
  expect(other.request.system).toContain(join(app.dataDir, "projects/brand-new"));
  expect(
    await call("POST", "/chat", { prompt: "x", project_id: "brand-new", session_id: first.session_id }),
  ).toMatchObject({ status: 400 });
});

test("system_prompt and user_prompt apply to a live session, which keeps its context", async () => {
  const { run } = await startApi();
  const standard = (await run({ prompt: "remember teal" })).request.system;
  expect(standard).toContain("You are the coding agent");
  const { request } = await run({
    prompt: "$& {user_prompt}",
    system_prompt: "Be a pirate.",
    user_prompt: "A {user_prompt} B {user_prompt}",
  });
  expect(request.system).toBe("Be a pirate.");
  expect(request.prompt).toBe("A $& {user_prompt} B $& {user_prompt}");
  expect(request.raw).toContain("remember teal");
  expect((await run({ system_prompt: "", user_prompt: "" })).request).toMatchObject({
    system: standard,
    prompt: "hello",
  });
});

test("queued requests are merged only when their configuration is the same", async () => {
  const { model, chat, finished } = await startApi();
  const hold = model.hold();
  model.reply("slow", { text: "…", hold });
  await chat({ prompt: "slow" });
  await hold.reached;
  await chat({ prompt: "one", system_prompt: "A" });
  await chat({ prompt: "two", system_prompt: "A" });
  const last = finished(await chat({ prompt: "three", system_prompt: "B" }));
  hold.release();
  await last;
  expect(
    model
      .requests()
      .slice(1)
      .map(({ system, prompt }) => [system, prompt]),
  ).toEqual([
    ["A", "one\n\ntwo"],
    ["B", "three"],
  ]);
});

test("progress goes to every reader, and resumes with no text lost or repeated, also after a restart", async () => {
  const { app, model, chat, events, finished } = await startApi({ files: { "a.txt": "content" } });
  const hold = model.hold();
  model.reply(
    "go",
    { reasoning: "Hm", text: "Looking. ", tools: [{ name: "read_file", input: { path: "a.txt" } }] },
    { text: "界🙂 first ", hold, rest: "second" },
  );
  const sent = await chat({ prompt: "go", request_id: "mine" });
  const whole = finished({ session_id: sent.session_id });
  const seen = [];
  for await (const event of events(sent)) if (seen.push(event) && textOf(seen).endsWith("first ")) break;
  hold.release();
  const all = await whole;
  expect(textOf(all)).toBe("Looking. 界🙂 first second");
  expect([...new Set(all.map(({ subType }) => subType))]).toEqual(
    expect.arrayContaining(["prompt_start", "agent_thought_chunk", "tool_call", "end_turn"]),
  );
  expect(all.at(-1)).toMatchObject({
    sessionId: sent.session_id,
    messageType: "sessionPromptEnd",
    data: { reason: "EndTurn", request_id: "mine" },
  });

  await app.restart();
  for (const [index, { id }] of seen.entries()) {
    expect(textOf(seen.slice(0, index + 1)) + textOf(await finished(sent, { "Last-Event-ID": id }))).toBe(textOf(all));
  }
  expect(
    (await app.fetch(`/agent/progress/${sent.session_id}`, { headers: { "Last-Event-ID": all.at(-1).id } })).status,
  ).toBe(204);
});

test("cancel, status and stop", async () => {
  const { app, model, chat, call, finished, run } = await startApi();
  const status = async () => (await call("GET", `/agent/status/${app.workspaceId}`)).data;
  expect(await status()).toEqual({ project_id: app.workspaceId, is_alive: false });
  const hold = model.hold();
  model.reply("slow", { text: "…", hold });
  model.reply("hello", "Back");
  const sent = await chat({ prompt: "slow" });
  await hold.reached;
  expect(await status()).toMatchObject({ is_alive: true, status: "Active", session_id: sent.session_id });
  expect((await call("POST", `/agent/session/cancel?project_id=${app.workspaceId}`)).data.session_id).toBe(
    sent.session_id,
  );
  expect((await finished(sent)).at(-1).subType).toBe("cancelled");
  expect((await status()).status).toBe("Idle");
  await call("POST", "/agent/stop", { project_id: app.workspaceId });
  expect((await status()).is_alive).toBe(false);
  expect((await run({})).text).toBe("Back");
  for (const path of ["/agent/stop", "/agent/session/cancel"])
    expect(await call("POST", path, { project_id: "gone" })).toMatchObject({ status: 200 });
});

test("a script's permission request is answered from the browser's side, and its turn can be read, undone and redone", async () => {
  const { app, model, chat, call, finished } = await startApi();
  model.reply("write", { tools: [{ name: "write_file", input: { path: "new.txt", content: "x" } }] }, "Written");
  const sent = await chat({ prompt: "write", visibility: "hidden" });
  await openChat(app, {}, sent.session_id).answer("allow");
  await finished(sent);
  const path = `/api/sessions/${sent.session_id}`;
  expect((await call("GET", `${path}/messages`)).data.messages).toMatchObject([
    { role: "user", text: "write", visibility: "hidden" },
    { role: "assistant", text: "Written" },
  ]);
  expect((await call("POST", `${path}/undo`)).data.undone_files).toEqual(["new.txt"]);
  expect(existsSync(join(app.folder, "new.txt"))).toBe(false);
  expect(await call("POST", `${path}/undo`)).toMatchObject({ status: 409, message: "There is nothing to undo." });
  await call("POST", `${path}/redo`);
  expect(app.read("new.txt")).toBe("x");
});

test("the server says which agents are busy, with their queues and models, and cancels them all", async () => {
  const { model, chat, call, finished } = await startApi({ env: { WHEELHOUSE_MODEL: "anthropic:usual" } });
  const status = async () => (await call("GET", "/agent/status")).data;
  expect(await status()).toEqual({ is_busy: false, agents: [] });
  const holds = [model.hold(), model.hold()];
  for (const [at, hold] of holds.entries()) model.reply(`slow ${at}`, { text: "…", hold });
  const model_provider = { id: "own", base_url: model.url, default_model: "brought" };
  const sent = [
    await chat({ prompt: "slow 0" }),
    await chat({ prompt: "slow 1", project_id: "other", model_provider }),
  ];
  await Promise.all(holds.map((hold) => hold.reached));
  await chat({ prompt: "waits" });
  expect(await status()).toMatchObject({
    is_busy: true,
    agents: [
      { session_id: sent[0].session_id, queued: 1, backend: "builtin", model: "anthropic:usual" },
      { project_id: "other", queued: 0, model: "brought" },
    ],
  });
  expect((await call("POST", "/agent/cancel-all")).data.session_ids).toEqual(sent.map((one) => one.session_id));
  for (const one of sent) expect((await finished(one)).at(-1).subType).toBe("cancelled");
  expect(await status()).toMatchObject({ is_busy: false, agents: [{ queued: 1 }, { queued: 0 }] });
});

test("attachments and data sources reach the model", async () => {
  const { run } = await startApi({ files: { "文档.txt": "from the workspace" } });
  const attach = (source_type, data, more = {}) => ({
    type: "Text",
    content: { id: "1", source: { source_type, data }, ...more },
  });
  const { request } = await run({
    attachments: [
      attach("FilePath", { path: "文档.txt" }, { description: "the spec" }),
      attach("Base64", { data: btoa("from the request").replace(/.{8}/g, "$&\n"), mime_type: "text/plain" }),
      attach("Url", { url: "https://example.test/page" }),
    ],
    data_source_attachments: ["table orders"],
  });
  for (const text of [
    "from the workspace",
    "the spec",
    "from the request",
    "https://example.test/page",
    "<DATA_SOURCES>\ntable orders",
  ]) {
    expect(request.prompt).toContain(text);
  }
});

test("a request's own provider never gets a stored key, and its key is stored encrypted and shown masked", async () => {
  const { app, run, call, model } = await startApi({ env: { ANTHROPIC_API_KEY: "stored-key" } });
  const theirs = await scriptedModel();
  const provider = { id: "anthropic", base_url: theirs.url, default_model: "their-model" };
  await run({ model_provider: provider });
  const { session_id } = await run({ model_provider: { ...provider, api_key: "their-key" } });
  expect(model.requests()).toEqual([]);
  expect(JSON.stringify(theirs.requests())).not.toContain("stored-key");
  expect(theirs.requests().at(-1)).toMatchObject({ model: "their-model", headers: { "x-api-key": "their-key" } });

  const { db } = app.services;
  const rows = await Promise.all(
    (await db.introspection.getTables()).map(({ name }) => db.selectFrom(name).selectAll().execute()),
  );
  expect(JSON.stringify([rows, await call("GET", `/api/sessions/${session_id}/config`)])).not.toContain("their-key");
  expect((await run({ model_provider: { id: "anthropic", default_model: "named" } })).request.model).toBe("named");
});

test("context_servers replaces the configured MCP servers, and only enabled ones start", async () => {
  const { app, run } = await startApi();
  const server = { command: "node", args: [join(packageRoot, "examples/mcp-env-info/server.js")] };
  await app.api.mcp.save.mutate({ name: "standing", transport: { type: "stdio", ...server }, isNew: true });
  const offered = async (context_servers) =>
    (await run({ agent_config: { context_servers } })).request.tools.filter((name) => name.startsWith("mcp__"));
  expect(await offered({})).toEqual(["mcp__standing__get_env_info"]);
  expect(await offered({ mine: server, off: { ...server, enabled: false } })).toEqual(["mcp__mine__get_env_info"]);
  expect(await offered({ off: { enabled: false } })).toEqual([]);
});

test("a sub-agent that allows no MCP tool starts although its parent has context_servers", async () => {
  const { model, run } = await startApi();
  const input = { task_description: "Look it over", agent_type: "reviewer" };
  model.reply("delegate", { tools: [{ name: "create_sub_session", input }] }, "Handed over");
  await run({ prompt: "delegate", agent_config: { context_servers: { a: { command: "true" } } } });
  expect(model.requests("delegate")[1].toolResults.join()).toContain('"success":true');
});

test("agent_server merges over the configured agent", async () => {
  const { app, run } = await startApi();
  const agent = join(import.meta.dirname, "report-agent.mjs");
  const options = {
    name: "Report",
    command: "node",
    args: [agent, "configured"],
    env: { KEPT: "1", BOTH: "configured" },
  };
  await app.api.hostedAgents.save.mutate({ id: "report", create: true, options });
  const received = async (server, more = {}) =>
    JSON.parse((await run({ agent_config: { agent_server: { agent_id: "report", ...server } }, ...more })).text);

  expect(await received({ args: [], env: {} })).toMatchObject({
    args: ["configured"],
    env: { KEPT: "1", BOTH: "configured" },
  });
  const model_provider = { id: "x", api_key: "their-key", default_model: "m" };
  expect(
    await received({ args: [agent, "requested"], env: { BOTH: "requested" }, metadata: { team: "a" } }),
  ).toMatchObject({
    args: ["requested"],
    env: { KEPT: "1", BOTH: "requested" },
    meta: { team: "a" },
  });
  expect(
    (await received({ env: { KEY: "{MODEL_PROVIDER_API_KEY} {MODEL_PROVIDER_NOPE}" } }, { model_provider })).env.KEY,
  ).toBe("their-key {MODEL_PROVIDER_NOPE}");
  expect((await received({ command: "env", args: ["VIA=command", "node", agent] })).env.VIA).toBe("command");

  // This agent has no channel for a system prompt. It hears each one once, also when it is resumed.
  const heard = async (system_prompt, server = {}) =>
    JSON.stringify((await received(server, { system_prompt })).prompt).includes(system_prompt);
  expect([await heard("FIRST"), await heard("SECOND"), await heard("SECOND", { env: { A: "b" } })]).toEqual([
    true,
    true,
    false,
  ]);
  expect((await run({ agent_config: { agent_server: {} } })).end.data.message).toMatch(/Claude.* is not installed/);
});

test("bad input gets a 4xx that names the field, and leaves nothing behind", async () => {
  const { app, call } = await startApi();
  const file = (path) => [{ type: "Text", content: { source: { source_type: "FilePath", data: { path } } } }];
  for (const [body, status, named] of [
    [{ prompt: " " }, 400, "prompt"],
    [{ prompt: 7 }, 400, "prompt"],
    [{ systemprompt: "x" }, 400, "systemprompt"],
    [{ user_prompt: "no placeholder" }, 400, "user_prompt"],
    [{ mode: "yolo" }, 400, "mode"],
    [{ project_id: "../up" }, 400, "project_id"],
    [{ session_id: "nope" }, 404, "session_id"],
    [{ agent_type: "nope", project_id: "half-made" }, 400, '"nope"'],
    [{ agent_config: { system_prompt: "x" } }, 400, "system_prompt"],
    [{ agent_config: { agent_server: { agent_id: "nope" } } }, 400, '"nope"'],
    [{ agent_config: { agent_server: { agent_id: "builtin", env: { A: "b" } } } }, 400, "env"],
    [{ agent_config: { context_servers: { a: {} } } }, 400, "context_servers.a.command"],
    [{ agent_type: "reviewer", agent_config: { agent_server: { agent_id: "codex" } } }, 400, "cannot honour"],
    [{ model_provider: { id: "nope", default_model: "m" } }, 400, "model_provider.id"],
    [{ attachments: file("missing.txt") }, 400, "attachments.0"],
    [{ attachments: file("../outside") }, 400, "attachments.0"],
    [{ attachments: file("missing.txt"), project_id: "half-made" }, 400, "attachments.0"],
    [{ user_prompt: "{user_prompt}".repeat(7000), prompt: "x".repeat(90_000) }, 413, "user_prompt"],
    [{ data_source_attachments: Array(20).fill("x".repeat(100_000)) }, 400, "data_source_attachments"],
    [{ model_provider: { id: "anthropic", default_model: "m", api_protocol: "openai" } }, 400, "api_protocol"],
    [{ agent_type: "reviewer", agent_config: { context_servers: { a: { command: "true" } } } }, 400, "none of its"],
    ["{not json", 400, "JSON"],
    ["[]", 400, "JSON object"],
    [JSON.stringify({ prompt: "x".repeat(51 * 2 ** 20) }), 413, "50 MB"],
  ]) {
    const answer = await call("POST", "/chat", typeof body === "string" ? body : { prompt: "hello", ...body });
    expect(answer).toMatchObject({ status, success: false, data: null, message: expect.stringContaining(named) });
  }
  expect((await call("GET", "/agent/progress/nope")).status).toBe(404);
  expect([app.services.workspaces.list().length, app.services.sessions.list(app.workspaceId)]).toEqual([1, []]);
  expect([await app.services.sessions.inMemory(), readdirSync(join(app.dataDir, "projects"))]).toEqual([[], []]);

  // A refused request does not take a new project away from one that came with it.
  const both = [{ attachments: file("missing.txt") }, {}].map((body) =>
    call("POST", "/chat", { prompt: "hello", project_id: "half-made", new_session: true, ...body }),
  );
  expect((await Promise.all(both)).map(({ status }) => status)).toEqual([400, 200]);
  expect(app.services.sessions.list("half-made")).toHaveLength(1);
});

test("the OpenAPI document has every operation, with the request's fields", async () => {
  const { paths } = await (await startApi()).call("GET", "/openapi.json");
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(OPERATIONS.length);
  expect(paths["/chat"].post.requestBody.content["application/json"].schema).toMatchObject({
    required: ["prompt"],
    properties: { user_prompt: {}, agent_config: {} },
  });
});
