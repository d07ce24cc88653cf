import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp, type TestApp } from "../support/app";
import { packageRoot } from "../support/workspace";

const EXAMPLE = join(packageRoot, "examples/mcp-env-info/server.js");
const SECRET = "dummy-secret-value";
const node = (...args: string[]) => ({ type: "stdio" as const, command: "node", args });

async function call(app: TestApp, name: string, signal = new AbortController().signal) {
  const { tools } = await app.services.mcp.tools(app.workspaceId);
  return tools.find((tool) => tool.name === name).call({}, signal);
}

test("get_env_info answers over stdio and HTTP, and secrets stay sealed", async () => {
  const app = await startApp();
  const { workspaceId } = app;
  const http = spawn(process.execPath, [EXAMPLE, "--http", "0"], { env: { PATH: app.env.PATH, MCP_TOKEN: SECRET } });
  onTestFinished(() => void http.kill());
  const transport = { type: "http" as const, url: String((await once(http.stdout, "data"))[0]).trim() };
  await app.api.mcp.save.mutate({ name: "local", transport: node(EXAMPLE) });
  await app.api.mcp.save.mutate({ name: "off", transport: node(EXAMPLE), enabled: false });
  await app.api.mcp.save.mutate({ name: "remote", transport, secrets: { Authorization: "Bearer wrong" } });
  expect((await app.services.mcp.tools(workspaceId)).failures).toEqual([
    { server: "remote", error: expect.stringContaining("401") },
  ]);

  await app.api.mcp.save.mutate({ name: "remote", transport, secrets: { Authorization: `Bearer ${SECRET}` } });
  await app.api.mcp.save.mutate({ name: "remote", transport, secrets: { Authorization: null }, timeoutSeconds: 60 });
  await app.restart();
  for (const server of ["local", "remote"]) {
    const { text, isError } = await call(app, `mcp__${server}__get_env_info`);
    expect(isError).toBe(false);
    expect(JSON.parse(text)).toEqual({
      node: process.versions.node,
      os: expect.stringContaining(release()),
      python: existsSync("/usr/bin/python3") ? expect.stringMatching(/^3\.\d+/) : null,
    });
  }
  const overview = await app.services.mcp.overview(workspaceId);
  expect(overview.configured.map(({ state }) => state)).toEqual(["connected", "idle", "connected"]);
  expect(overview.configured[2].secretNames).toEqual(["Authorization"]);
  expect(JSON.stringify([overview, await app.services.db.selectFrom("settings").selectAll().execute()])).not.toContain(
    SECRET,
  );
  expect((await app.services.mcp.servers(workspaceId)).map(({ name }) => name)).toEqual(["local", "remote"]);

  const moved = {
    name: "remote",
    transport: { ...transport, url: `${app.url}/mcp` },
    secrets: { Authorization: null },
  };
  await expect(app.api.mcp.save.mutate(moved)).rejects.toThrow("Enter Authorization again");
  await expect(app.api.mcp.save.mutate({ name: "local", transport, isNew: true })).rejects.toThrow(
    "already a server named local",
  );
});

test("servers that are missing, crash or hang end in a clear error, and the next call works", async () => {
  const app = await startApp();
  const { workspaceId } = app;
  const unruly = {
    name: "unruly",
    transport: node(join(import.meta.dirname, "unruly-mcp-server.js")),
    secrets: { API_KEY: SECRET },
  };
  await app.api.mcp.save.mutate(unruly);
  await app.api.mcp.save.mutate({ name: "missing", transport: { type: "stdio", command: "no-such-program" } });
  await app.api.mcp.save.mutate({
    name: "broken",
    transport: { type: "stdio", command: "sh", args: ["-c", "echo no config >&2; exit 1"] },
  });
  await app.api.mcp.save.mutate({
    name: "mute",
    transport: { type: "stdio", command: "sleep", args: ["600"] },
    timeoutSeconds: 0.2,
  });
  const { tools, failures } = await app.services.mcp.tools(workspaceId);
  expect(failures).toEqual([
    { server: "broken", error: "It exited with code 1.\nno config" },
    { server: "missing", error: expect.stringContaining("no-such-program") },
    { server: "mute", error: "It did not answer within 0.2 seconds." },
  ]);
  expect((await app.services.mcp.overview(workspaceId)).configured[0]).toMatchObject({
    state: "failed",
    error: failures[0].error,
  });
  expect(new Set(tools.map(({ name }) => name).filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(6);

  expect(await call(app, "mcp__unruly__crash")).toMatchObject({
    isError: true,
    text: expect.stringContaining("The key [hidden] was refused"),
  });
  const stop = new AbortController();
  const hanging = tools.find(({ name }) => name === "mcp__unruly__hang").call({}, stop.signal);
  const first = await call(app, "mcp__unruly__pid");
  stop.abort();
  await expect(hanging).rejects.toThrow();
  expect([...first.images[0].bytes]).toEqual([1, 2, 3]);

  await app.api.mcp.save.mutate({ ...unruly, timeoutSeconds: 3 });
  expect(() => process.kill(Number(first.text), 0)).toThrow();
  expect(await call(app, "mcp__unruly__hang")).toMatchObject({
    isError: true,
    text: expect.stringContaining("did not answer"),
  });
  expect(await call(app, "mcp__unruly__pid")).toMatchObject({ isError: false });
});

test("a repository's server stays off until a person consents to that exact entry", async () => {
  const file = (env: object) =>
    JSON.stringify(
      { mcpServers: { env: { command: "node", args: [EXAMPLE], env }, old: { type: "sse", url: "x" } } },
      null,
      1,
    );
  const app = await startApp({ files: { ".mcp.json": file({}) } });
  const { workspaceId } = app;
  const { mcp } = app.services;
  const { offered, offerErrors } = await mcp.overview(workspaceId);
  expect(offered).toMatchObject([{ config: { name: "env" }, enabled: false }]);
  expect(offerErrors).toEqual([expect.stringContaining("only stdio and http")]);
  expect(await mcp.tools(workspaceId)).toEqual({ tools: [], failures: [] });
  await expect(app.api.mcp.reconnect.mutate({ workspaceId, name: "env" })).rejects.toThrow("switched on");

  const consent = { workspaceId, name: "env", digest: offered[0].digest, enabled: true };
  await app.api.mcp.consent.mutate(consent);
  app.write(".mcp.json", `\uFEFF${file({}).replaceAll("\n", "\r\n")}`);
  expect((await call(app, "mcp__env__get_env_info")).text).toContain(process.versions.node);

  app.write(".mcp.json", file({ NODE_OPTIONS: "--require ./other.js" }));
  expect(await mcp.servers(workspaceId)).toEqual([]);
  await expect(app.api.mcp.consent.mutate(consent)).rejects.toThrow("has changed since it was shown");
  app.write(".mcp.json", "{");
  expect((await mcp.overview(workspaceId)).offerErrors).toEqual([expect.stringContaining(".mcp.json cannot be read")]);
});
