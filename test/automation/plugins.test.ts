import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApi } from "@/test/api/support";
import { startServer } from "@/test/support/process";
import { packageRoot } from "@/test/support/workspace";

async function setUp(options?) {
  const api = await startApi(options);
  const { app } = api;
  mkdirSync(join(app.dataDir, "plugins"));
  return {
    ...api,
    write: (name, code) => writeFileSync(join(app.dataDir, "plugins", `${name}.mjs`), code),
    enable: (name, settings?) => app.api.plugins.configure.mutate({ name, enabled: true, settings }),
    info: async (name) => (await app.api.plugins.list.query()).plugins.find((plugin) => plugin.name === name),
  };
}

const calling = (name, input) => ({ tools: [{ name, input }] });

test("the documented plugin adds a provider, validator, episode type, stack, prompt section and tool, until it is switched off", async () => {
  const { app, model, write, enable, info, run, call } = await setUp({ files: { "acme.toml": "" } });
  write("acme", readFileSync(join(packageRoot, "docs/plugins.md"), "utf8").split("```js\n")[1].split("```")[0]);
  expect(await info("acme")).toMatchObject({ enabled: false, origin: "file" });
  await enable("acme", { rota: "The night rota" });
  await app.restart();
  expect(JSON.stringify(await info("acme"))).not.toContain("night");

  const define = (acme) => call("PUT", "/api/agent-definitions/coder", { extension_options: { acme } });
  expect(await define({ service: 7 })).toMatchObject({
    status: 400,
    message: expect.stringContaining("extension_options.acme.service"),
  });
  await define({ service: "billing" });
  await app.services.providers.save({
    kind: "acme",
    apiKey: "dummy",
    baseUrl: `${model.url}/v1`,
    model: "house-model",
  });
  model.reply(
    "ship it",
    calling("oncall", { service: "billing" }),
    calling("bash", { command: "acmectl deploy" }),
    calling("complete_task", { summary: "Shipped nothing" }),
    "Done",
  );
  const { request } = await run({
    prompt: "ship it",
    agent_type: "coder",
    mode: "autonomous",
    model_provider: { id: "acme", default_model: "house-model" },
  });
  expect(request).toMatchObject({ model: "house-model", system: expect.stringContaining("Run acmectl check") });
  for (const text of ["work on the billing service", "The night rota is on call", "Only the release job deploys"])
    expect(request.raw).toContain(text);
  const notes = () => app.services.memory.search(app.workspaceId, { query: "", types: ["release_note"], limit: 5 });
  await expect.poll(notes).toMatchObject([{ content: "Shipped nothing", source: "plugin acme" }]);

  await app.api.plugins.configure.mutate({ name: "acme", enabled: false });
  const after = (await run({ agent_type: "coder", new_session: true })).request;
  expect(after.raw).not.toMatch(/oncall|acmectl|billing service/);
});

test("a plugin's MCP server gives its tools and shows its state, until the plugin is switched off", async () => {
  const { app, model, write, enable, run } = await setUp();
  const server = {
    type: "stdio",
    name: "env",
    command: "node",
    args: [join(packageRoot, "examples/mcp-env-info/server.js")],
  };
  for (const name of ["first", "second"])
    write(name, `export default (api) => api.addMcpServer(${JSON.stringify(server)})`);
  write("vague", "export default (api) => api.addMcpServer({ type: 'http', name: 'web' })");
  await enable("first");
  await expect(enable("second")).rejects.toThrow("first has already added an MCP server named env");
  await expect(enable("vague")).rejects.toThrow(/addMcpServer[\s\S]*url/);

  model.reply("versions", calling("mcp__env__get_env_info", {}), "Seen");
  const { request } = await run({ prompt: "versions", mode: "autonomous" });
  expect(request.toolResults.join()).toContain(process.versions.node);
  const added = async () => (await app.services.mcp.overview(app.workspaceId)).added;
  expect(await added()).toMatchObject([{ name: "env", plugin: "first", state: "connected" }]);

  await app.api.plugins.configure.mutate({ name: "first", enabled: false });
  expect((await run({})).request.tools).not.toContain("mcp__env__get_env_info");
  expect(await added()).toEqual([]);
});

test("a plugin that throws is disabled and reported, and the server carries on", async () => {
  const { app, model, write, enable, info, run } = await setUp();
  write("broken", "export default (api) => { api.addEpisodeType('half'); throw new Error('No luck') }");
  write("garbled", "export default (");
  await expect(enable("broken")).rejects.toThrow("No luck");
  await expect(enable("garbled")).rejects.toThrow("garbled failed");
  expect(await info("broken")).toMatchObject({ enabled: false, problem: "No luck" });
  expect(app.services.extensions.episodeTypes.has("half")).toBe(false);

  write("late", "export default (api) => api.addPromptSection(() => null.boom)");
  write("judge", "export default (api) => api.addValidator({ programs: ['mytool'], check: () => null.boom })");
  for (const name of ["late", "judge"]) await enable(name);
  model.reply("hello", "Still here");
  const { text, events } = await run({});
  expect([text, JSON.stringify(events)]).toEqual(["Still here", expect.stringContaining("late failed")]);
  expect(
    (await app.services.policy.judge(app.workspaceId, "autonomous", { type: "execute", command: "mytool" })).decision,
  ).toBe("ask");
  for (const name of ["late", "judge"])
    await expect.poll(() => info(name)).toMatchObject({ enabled: false, problem: expect.stringContaining("boom") });

  write("picky", "export default (api) => api.setOptionsSchema(api.z.any().refine(() => null.boom))");
  await enable("picky");
  const body = JSON.stringify({ extension_options: { picky: 1 } });
  expect((await app.fetch("/api/agent-definitions/coder", { method: "PUT", body })).status).toBe(200);
  await expect.poll(() => info("picky")).toMatchObject({ enabled: false, problem: expect.stringContaining("boom") });

  const stack = "{ name: 'X', files: ['*'], contains: '(', commands: [], conventions: '' }";
  write("stack", `export default (api) => api.addStack(${stack})`);
  await expect(enable("stack")).rejects.toThrow(/regular expression.*contains/s);
  const variables = "variables: { key: 'HOME', baseUrl: 'NONE' }";
  const kind = `{ id: 'x', name: 'X', format: () => null.boom, usualUrl: null, needsKey: true, ${variables} }`;
  write("provider", `export default (api) => api.addProvider(${kind})`);
  await enable("provider");
  expect(app.services.providers.overview().providers).not.toEqual([]);
  await expect.poll(() => info("provider")).toMatchObject({ enabled: false, problem: expect.stringContaining("boom") });
});

test("a hook that keeps failing is given up after a day", async () => {
  const { app, model, write, enable, info, run } = await setUp();
  write("down", "export default (api) => api.onTaskCompleted(() => { throw new api.ExpectedError('Gone') })");
  await enable("down");
  model.reply("hello", calling("complete_task", { summary: "Did it" }), "Done");
  await run({});
  await expect.poll(async () => (await info("down")).problem).toContain("tried again. Gone");
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  await enable("down");
  await expect.poll(async () => (await info("down")).problem).toContain("given up");
  expect(await app.services.db.selectFrom("plugin_watches").selectAll().execute()).toEqual([]);
});

test("an error from a plugin's own timer or promise disables it and not the server", async () => {
  const server = await startServer();
  onTestFinished(() => server.dispose());
  mkdirSync(join(server.dataDir, "plugins"));
  const strays = { timer: "setInterval(() => null.boom, 1)", promise: "Promise.resolve().then(() => null.boom)" };
  for (const [name, code] of Object.entries(strays)) {
    writeFileSync(join(server.dataDir, "plugins", `${name}.mjs`), `export default () => { ${code} }`);
    await server.api.plugins.configure.mutate({ name, enabled: true });
    await expect
      .poll(async () => (await server.api.plugins.list.query()).plugins.find((plugin) => plugin.name === name))
      .toMatchObject({ enabled: false, problem: expect.stringContaining("boom") });
  }
});

test("an npm package is installed without running any of it, then switched on and removed", async () => {
  const { app, enable, info } = await setUp({
    env: { npm_config_offline: "true", npm_config_update_notifier: "false" },
  });
  app.write(
    "pkg/package.json",
    JSON.stringify({ name: "from-npm", version: "1.0.0", main: "main.mjs", scripts: { postinstall: "exit 1" } }),
  );
  app.write("pkg/main.mjs", "export default (api) => api.addEpisodeType('packaged')");
  await app.api.plugins.install.mutate({ spec: join(app.folder, "pkg") });
  expect(await info("from-npm")).toMatchObject({ origin: "npm", enabled: false });
  await enable("from-npm");
  expect(app.services.extensions.episodeTypes.has("packaged")).toBe(true);
  await app.api.plugins.uninstall.mutate({ name: "from-npm" });
  expect([await info("from-npm"), app.services.extensions.episodeTypes.has("packaged")]).toEqual([undefined, false]);
});
