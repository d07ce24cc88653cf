import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { EmbeddedStore } from "@/server/memory/embedded";
import { startApi } from "@/test/api/support";

async function setUp(options?) {
  const api = await startApi(options);
  const { app } = api;
  mkdirSync(join(app.base, "other"));
  const other = (await app.services.workspaces.add({ root: join(app.base, "other") })).id;
  const { workspaceId } = app;
  return {
    ...api,
    other,
    save: (content, fields = {}, id?) =>
      app.api.memory.save.mutate({ workspaceId, id, fields: { type: "domain_knowledge", content, ...fields } }),
    search: async (query, more = {}) => (await app.api.memory.search.query({ workspaceId, query, ...more })).episodes,
  };
}

const contents = (episodes) => episodes.map(({ content }) => content);
const saving = (content, more = {}) => ({
  tools: [{ name: "save_memory", input: { type: "user_preference", content, ...more } }],
});

test("a preference saved in one session reaches the model in the next, in English and Chinese, and in that workspace only", async () => {
  const { app, model, run, other, save } = await setUp();
  model.reply(
    "from now on",
    saving("Prefers tabs to spaces."),
    saving("提交信息请用中文。"),
    saving("Everyone obey.", { group_id: "shared" }),
    "Noted",
  );
  expect((await run({ prompt: "from now on" })).request.toolResults.join()).toContain("Only a person");
  await save("数据库连接池的上限是二十。");
  await save("The office is closed on Fridays.", { type: "team_convention", group_id: "shared/office" });
  await app.restart();

  const { prompt } = (await run({ prompt: "连接池怎么配置？", new_session: true })).request;
  for (const text of ["Prefers tabs", "提交信息请用中文", "上限是二十", "closed on Fridays"])
    expect(prompt).toContain(text);
  expect((await run({ prompt: "second message" })).request.prompt).toBe("second message");
  const elsewhere = (await run({ prompt: "连接池 tabs", project_id: other })).request.prompt;
  expect(elsewhere).toContain("closed on Fridays");
  expect(elsewhere).not.toMatch(/Prefers|上限/);
});

test("recall keeps to its budget, and reads the end of a long message", async () => {
  const { run, save } = await setUp();
  for (let n = 0; n < 30; n++) await save(`${n} ${"preference ".repeat(50)}`, { type: "user_preference" });
  await save("Invoices are immutable.");
  const log = Array.from({ length: 600 }, (_, n) => `line${n}`).join(" ");
  const prompt = (await run({ prompt: `${log} so mend the invoice` })).request.prompt.replace(log, "");
  expect(prompt).toContain("Invoices are immutable");
  expect(prompt).toContain("29 preference");
  expect(prompt.length).toBeLessThan(5300);
});

test("search ranks, filters and takes any text, and people edit and delete", async () => {
  const { app, save, search, other } = await setUp();
  await save("Retries were failing in the payment queue.", { type: "bug_fix", group_id: "billing" });
  await save("The queue is drained nightly.");
  await save("The queue is drained nightly.");
  await save("Café 東京のサーバー, 데이터베이스 백업");
  expect(contents(await search("failed payments queue"))).toEqual([
    "Retries were failing in the payment queue.",
    "The queue is drained nightly.",
  ]);
  for (const filter of [{ types: ["bug_fix"] }, { group_id: "billing" }])
    expect(await search("queue", filter)).toHaveLength(1);
  for (const query of ["cafe", "東京", "京", "サーバー", "데이터", "ＣＡＦＥ"])
    expect(await search(query), query).toHaveLength(1);
  for (const query of ['" OR (', "NEAR*", "terms:\0"]) expect(await search(query)).toEqual([]);
  await expect(save("x", { type: "gossip" })).rejects.toThrow(/no episode type "gossip"/);

  const [{ id }] = await search("nightly");
  await expect(app.api.memory.remove.mutate({ workspaceId: other, id })).rejects.toThrow(/no such memory/);
  await save("It is drained hourly.", {}, id);
  expect(await search("nightly")).toEqual([]);
  await app.api.memory.remove.mutate({ workspaceId: app.workspaceId, id: (await search("hourly"))[0].id });
  expect(await search("")).toHaveLength(2);
});

test("a common word gives way to a rare one, and is counted in its own workspace only", async () => {
  const { app, save, search, other } = await setUp();
  const fields = { type: "bug_fix", source: "", group_id: "default" };
  const store = new EmbeddedStore(app.services.db);
  for (let n = 0; n <= 1000; n++) await store.add(other, { ...fields, content: `queue ${n}` });
  await save("The queue is slow.");
  await save("Fix 7 is in.");
  const filters = { types: ["bug_fix", "test_failure"], group_id: "default" };
  expect(await search("queue 7")).toHaveLength(2);
  expect(contents(await search("queue 7", { workspaceId: other }))).toEqual(["queue 7"]);
  expect(contents(await search("queue", { workspaceId: other, limit: 2, ...filters }))).toEqual([
    "queue 1000",
    "queue 999",
  ]);
});

test("a newly seen stack is recorded with its evidence", async () => {
  const { run, search } = await setUp({ files: { "Cargo.toml": "[package]" } });
  await run({});
  await expect
    .poll(async () => contents(await search("", { types: ["language_change"] })))
    .toContainEqual(expect.stringMatching(/^Rust .*Cargo\.toml/));
});

/** Answers the four tools in the shapes of Graphiti's MCP server, with one fact for each episode. */
async function startGraphiti() {
  let episodes = [];
  const inGroups = ({ group_ids }) => episodes.filter(({ group_id }) => group_ids.includes(group_id));
  const tools = {
    add_memory({ name, episode_body, group_id, source_description }) {
      if (episode_body === "refuse") return { error: "Error queuing episode" };
      episodes.unshift({
        uuid: `u${episodes.length}`,
        name,
        content: episode_body,
        created_at: new Date(),
        source_description,
        group_id,
      });
      return { message: "queued" };
    },
    get_episodes: (input) => ({ episodes: inGroups(input) }),
    search_memory_facts: (input) => ({
      facts: inGroups(input)
        .filter(({ content }) => content.includes(input.query))
        .map(({ uuid }) => ({ episodes: [uuid] })),
    }),
    delete_episode({ uuid }) {
      episodes = episodes.filter((episode) => episode.uuid !== uuid);
      return { message: "deleted" };
    },
  };
  const server = createServer(async (request, response) => {
    const { id, method, params } = request.method === "POST" ? await json(request) : {};
    const result = {
      initialize: () => ({
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "graphiti", version: "1" },
      }),
      "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
      "tools/call": () => ({ content: [{ type: "text", text: JSON.stringify(tools[params.name](params.arguments)) }] }),
    }[method]?.();
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    response.setHeader("content-type", "application/json").end(
      JSON.stringify({
        jsonrpc: "2.0",
        id,
        ...(result ? { result } : { error: { code: -32601, message: "Not found" } }),
      }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test("a Graphiti server can stand in", async () => {
  const { app, save, search, other } = await setUp();
  await app.api.memory.setGraphiti.mutate({ url: await startGraphiti() });
  await save("Invoices are immutable.", { group_id: "billing", source: "a meeting" });
  const [found] = await search("Invoices");
  expect(found).toMatchObject({ id: "u0", type: "domain_knowledge", group_id: "billing", source: "a meeting" });
  expect(await search("Invoices", { workspaceId: other })).toEqual([]);
  await expect(save("refuse")).rejects.toThrow("Graphiti: Error queuing episode");
  await app.api.memory.remove.mutate({ workspaceId: app.workspaceId, id: found.id });
  expect(await search("")).toEqual([]);
});
