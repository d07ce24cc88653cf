import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { completeAddress } from "@/server/providers/provider";
import { serveOnLoopback } from "@/test/support/stand-ins";
import { startApp } from "../support/app";
import { openChat } from "../support/chat";
import { freePort } from "../support/proxy";
import { setUp } from "./support";

const KEY = "sk-a-key-for-this-test";
const builtin = (app) => app.services.backends.get("builtin").status();

/** Lists models in the three formats, to those who bring the key. */
async function listingServer({ publicList = false } = {}) {
  const keys = [];
  const url = await serveOnLoopback(({ headers, url: path }, response) => {
    const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization?.replace("Bearer ", "");
    keys.push(key);
    const isList = /^\/v1(beta)?\/models(\?|$)/.test(path);
    if (key !== KEY && !(publicList && isList))
      return response.writeHead(401).end(`{"error":{"message":"Bad key ${key}"}}`);
    if (!isList) return response.writeHead(404).end();
    const data = [{ id: "big:70b" }, { id: "little" }, { id: "text-embedding-3" }];
    const models = [
      { name: "models/gemini-x", supportedGenerationMethods: ["generateContent"] },
      { name: "models/embedder", supportedGenerationMethods: ["embedContent"] },
    ];
    response.end(JSON.stringify(path.startsWith("/v1beta") ? { models } : { data }));
  });
  return { url, keys };
}

test("with nothing configured, a message fails with the way forward", async () => {
  const app = await startApp();
  expect(await builtin(app)).toEqual({ state: "not_configured", detail: "No model provider is set up.", models: [] });
  expect((await openChat(app).say("hello")).outcome.failure).toMatchObject({
    kind: "not_configured",
    advice: expect.stringContaining("Settings"),
  });
});

test("variables configure providers", async () => {
  const app = await startApp({
    env: {
      ANTHROPIC_API_KEY: ` ${KEY}\r\n`,
      OPENAI_API_KEY: KEY,
      GEMINI_API_KEY: KEY,
      GOOGLE_GEMINI_BASE_URL: "not an address",
      Z_AI_API_KEY: KEY,
      Z_AI_BASE_URL: "https://z.example.test/api/anthropic/",
      CUSTOM_API_BASE_URL: "http://models.example.test/v1",
      WHEELHOUSE_MODEL: "custom:qwen3:8b",
    },
  });
  const { providers } = app.services;
  expect(["anthropic", "openai", "google", "zai", "custom"].map(providers.access)).toMatchObject([
    { id: "anthropic", format: "anthropic", apiKey: KEY, baseUrl: null },
    { id: "openai", format: "openai", apiKey: KEY, baseUrl: null },
    null,
    { id: "zai", format: "anthropic", apiKey: KEY, baseUrl: "https://z.example.test/api/anthropic" },
    { id: "custom", format: "openai-compatible", apiKey: null, baseUrl: "http://models.example.test/v1" },
  ]);
  const overview = await app.api.providers.overview.query();
  expect(overview.providers[2].problem).toBe("GOOGLE_GEMINI_BASE_URL is not an http or https URL.");
  expect(overview.effective).toEqual({ large: "custom:qwen3:8b", small: "custom:qwen3:8b" });
  expect((await builtin(app)).models[0].id).toBe("custom:qwen3:8b");
  await expect(providers.model("nowhere:x")).rejects.toThrow('"nowhere"');
  await expect(providers.model("bare-name")).rejects.toThrow("not a model id");

  // The shipped default models must be known to the shipped catalogue.
  for (const id of ["anthropic", "openai"]) {
    for (const { effective } of await providers.details(id)) expect(effective.inputPrice).toBeGreaterThan(0);
  }
});

test("naming an Ollama model is enough to configure it", async () => {
  const app = await startApp({ env: { WHEELHOUSE_MODEL: "ollama:qwen3:8b" } });
  expect(await builtin(app)).toMatchObject({ state: "ready", models: [{ id: "ollama:qwen3:8b" }] });
});

test("a custom OpenAI address speaks chat completions, and is asked for its model if none is named", async () => {
  const { url } = await listingServer();
  const app = await startApp({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY } });
  expect(await app.services.providers.model(null)).toMatchObject({
    id: "openai:big:70b",
    provider: { format: "openai-compatible" },
  });
});

test("a key is tested, stored encrypted, never shown, and never sent to a changed address", async () => {
  const [home, elsewhere] = [await listingServer(), await listingServer()];
  const app = await startApp({ env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: home.url } });
  const save = (input) => app.api.providers.save.mutate({ kind: "custom", ...input });

  await expect(save({ baseUrl: home.url, apiKey: "wrong-key" })).rejects.toThrow(
    /^OpenAI-compatible rejected the API key\.$/,
  );
  await expect(save({ baseUrl: home.url, apiKey: "sk-…cut" })).rejects.toThrow("Copy it again");
  expect(app.services.providers.access("custom")).toBeNull();

  expect(await save({ baseUrl: home.url.replace("http://", ""), apiKey: ` ${KEY}\n` })).toBe("custom");
  expect(await save({ kind: "google", baseUrl: home.url, apiKey: KEY })).toBe("google");
  await expect(save({ id: "custom", baseUrl: elsewhere.url })).rejects.toThrow("Enter the key again");
  await expect(save({ id: "anthropic", kind: "anthropic", baseUrl: elsewhere.url })).rejects.toThrow(
    "Enter the key again",
  );
  const moved = await serveOnLoopback((request, response) =>
    response.writeHead(307, { location: elsewhere.url + request.url }).end(),
  );
  await expect(save({ kind: "anthropic", baseUrl: moved, apiKey: KEY })).rejects.toThrow("redirects elsewhere");
  expect(elsewhere.keys).toEqual([]);

  await save({ id: "custom", baseUrl: `${home.url}/v1` });
  await app.api.providers.setDefaults.mutate({ large: "google:gemini-x", small: "custom:little" });
  await app.restart();
  const overview = await app.api.providers.overview.query();
  expect(overview.providers.map(({ models }) => models)).toEqual([["big:70b", "little"], ["gemini-x"], []]);
  expect(overview.effective).toEqual({ large: "google:gemini-x", small: "custom:little" });
  expect(await app.api.providers.refresh.mutate({ id: "anthropic" })).toContain("big:70b");
  expect(app.services.providers.access("custom").apiKey).toBe(KEY);

  expect(JSON.stringify(overview)).not.toContain(KEY);
  for (const name of readdirSync(app.dataDir).filter((file) => file.startsWith("wheelhouse.db"))) {
    expect(readFileSync(join(app.dataDir, name)).includes(KEY)).toBe(false);
  }
  expect(statSync(join(app.dataDir, "secret.key")).mode & 0o777).toBe(0o600);

  await app.api.providers.remove.mutate({ id: "google" });
  expect((await app.api.providers.overview.query()).effective).toEqual({
    large: "custom:big:70b",
    small: "custom:little",
  });

  writeFileSync(join(app.dataDir, "secret.key"), Buffer.alloc(32));
  await app.restart();
  expect((await app.api.providers.overview.query()).providers[0].problem).toContain("Enter it again");
});

test("a server that is down, is no model server, or lists its models to anyone is found out", async () => {
  const app = await startApp();
  const save = (baseUrl, apiKey?) => app.api.providers.save.mutate({ kind: "local", baseUrl, apiKey });
  await expect(save(`127.0.0.1:${await freePort()}`)).rejects.toThrow("cannot be reached (ECONNREFUSED)");
  await expect(save(await serveOnLoopback((_, response) => response.end("<html>")))).rejects.toThrow("lists no models");
  await expect(save("ftp://example.test")).rejects.toThrow("not an http or https URL");
  await expect(save((await listingServer({ publicList: true })).url, "wrong-key")).rejects.toThrow(
    "rejected the API key",
  );
  expect((await builtin(app)).state).toBe("not_configured");
});

test("cost comes from the catalogue, counts cached tokens for less, and yields to a stated price", async () => {
  const { app, model } = await setUp();
  const sonnet = await app.services.providers.model(null);
  const usage = (cacheRead) => ({ inputTokens: { total: 100_000, cacheRead }, outputTokens: { total: 1000 } });
  expect(await sonnet.cost(usage(0))).toBeCloseTo(0.3 + 0.015);
  expect(await sonnet.cost(usage(100_000))).toBeCloseTo(0.03 + 0.015);
  expect(await (await app.services.providers.model("anthropic:unheard-of")).cost(usage(0))).toBeNull();

  const facts = { contextWindow: null, inputPrice: 10, outputPrice: 100 };
  await app.api.providers.setFacts.mutate({ modelId: model.env.WHEELHOUSE_MODEL, facts });
  expect(await sonnet.cost(usage(0))).toBeCloseTo(1.1);
});

test.for([
  ["localhost:1234", "http://localhost:1234/v1"],
  ["gpu-box/v1/", "http://gpu-box/v1"],
  ["api.example.test/openai/v1/chat/completions", "https://api.example.test/openai/v1"],
  ["https://example.test:8443", "https://example.test:8443/v1"],
])("the typed address %s means %s", ([typed, address]) => {
  expect(completeAddress(typed)).toBe(address);
});
