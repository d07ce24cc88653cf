import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startApp } from "@/test/support/app";

test("an agent's token opens its own tools, nothing else, and only until the agent is let go", async () => {
  const app = await startApp({ baseUrl: "https://ide.example.test/tools/" });
  const { sessionTools } = app.services;
  const input = z.object({ word: z.string() });
  sessionTools.register({
    name: "who",
    description: "",
    input,
    run: async ({ word }, { session }) => `${word} ${session.id}`,
  });
  const released = new AbortController();
  expect(sessionTools.bind({ head: () => null }, [], released.signal)).toBeUndefined();
  const { url, headers } = sessionTools.bind({ head: () => ({ id: "mine" }) }, ["who"], released.signal).server;
  expect(url.startsWith(app.url)).toBe(true);

  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["who"]);
  const call = (name, values) => client.callTool({ name, arguments: values });
  expect(await call("who", { word: "你好" })).toMatchObject({ content: [{ text: "你好 mine" }] });
  expect(await call("who", { word: 1 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^word:/) }],
  });
  expect(await call("list_agent_types", {})).toMatchObject({ isError: true });

  const status = async (address, given) =>
    (await fetch(address, { method: "POST", headers: given, body: "{}" })).status;
  expect(await status(`${app.url}chat`, headers)).toBe(401);
  expect(await status(url, {})).toBe(401);
  expect(await status(url, { Authorization: `Bearer ${app.token}` })).toBe(401);
  released.abort();
  expect(await status(url, headers)).toBe(401);
});
