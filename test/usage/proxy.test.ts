import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { providerFromRequest } from "@/server/providers/provider";
import type { WireFormat } from "@/server/providers/types";
import { scriptedModel, serveOnLoopback } from "@/test/support/stand-ins";
import { startTeam, type TestTeam } from "@/test/support/team";
import { NOW, TEAM_KEY } from "./support";

const messages = [{ role: "user", content: "hello" }];
const MESSAGE = { model: "claude-sonnet-4-5", max_tokens: 9, messages, stream: true };

/** What a hosted agent is given for a provider at `baseUrl`, and a way to call with it. */
function agentFor(team: TestTeam, format: WireFormat, baseUrl: string) {
  const provider = providerFromRequest({ id: "scripted", format, baseUrl, apiKey: TEAM_KEY });
  const spender = { personId: team.admin.id, workspaceId: team.workspaceId };
  const account = team.services.usage.openAccount(spender, [() => provider]);
  const [{ apiKey: token, baseUrl: proxy }] = account.access;
  const header = { anthropic: "x-api-key", google: "x-goog-api-key" }[format];
  const headers = header ? { [header]: token } : { authorization: `Bearer ${token}` };
  const post = (path: string, body: unknown, more = {}) =>
    fetch(proxy + path, { method: "POST", headers: { ...headers, ...more }, body: JSON.stringify(body) });
  return { account, token, post };
}

test("every format gets its key and is metered, streamed or whole", async () => {
  const [model, team] = [await scriptedModel(), await startTeam()];
  model.reply("hello", { text: "Hi there", usage: { input: 700, output: 30 } });
  const contents = [{ role: "user", parts: [{ text: "hello" }] }];
  const calls = [true, false].flatMap((stream) => [
    ["anthropic", "", "/v1/messages?beta=true", { ...MESSAGE, stream }],
    ["openai", "/v1", "/chat/completions", { model: "chat-model", messages, stream }],
    ["openai", "/v1", "/responses", { model: "responses-model", input: messages, stream }],
    [
      "google",
      "",
      `/v1beta/models/gemini-x:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
      { contents },
    ],
  ]);
  for (const [format, version, path, body] of calls) {
    const { account, token, post } = agentFor(team, format, model.url + version);
    account.turnStarted();
    const reply = await post(path, body, { cookie: "a=b", "openai-organization": "other" });
    expect(await reply.text()).toContain("Hi there");
    const { headers, path: reached } = model.requests().at(-1);
    expect(reached).toBe(version + path);
    expect(headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization.slice(7)).toBe(TEAM_KEY);
    expect(JSON.stringify(headers)).not.toMatch(new RegExp(`${token}|cookie|organization`));
  }
  const { models } = await team.admin.api.usage.report.query(NOW);
  expect(models).toMatchObject(Array(4).fill({ calls: 2, inputTokens: 1400, outputTokens: 60 }));
});

test("a token opens model endpoints during a turn, and nothing else, until its agent ends", async () => {
  const [model, team] = [await scriptedModel(), await startTeam()];
  const { account, token, post } = agentFor(team, "anthropic", model.url);
  expect(await (await post("/v1/messages", MESSAGE)).text()).toContain("only during a turn");
  account.turnStarted();
  for (const path of [
    "/v1/files",
    "/v1/messages/batches",
    "/v1/messages%2f..%2ffiles",
    "//v1/messages",
    "/responses",
  ]) {
    expect((await post(path, MESSAGE)).status, path).toBe(404);
  }
  for (const body of [null, { messages }, { ...MESSAGE, background: true }]) {
    expect((await post("/v1/messages", body)).status).toBe(400);
  }
  for (const path of ["api/me", "api/session-tools/mcp"]) {
    const headers = { authorization: `Bearer ${token}`, "x-api-key": token };
    expect((await fetch(team.url + path, { headers })).status, path).toBe(401);
  }
  expect((await team.admin.fetch("/api/model-proxy/v1/models")).status).toBe(401);
  expect(model.requests()).toEqual([]);

  model.reply("hello", { text: "First half.", hold: model.hold(), rest: "Second half." });
  const reader = (await post("/v1/messages", MESSAGE)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let seen = ""; !seen.includes("First half."); ) seen += (await reader.read()).value;
  account.close();
  await expect(reader.closed).rejects.toThrow();
  expect((await post("/v1/messages", MESSAGE)).status).toBe(401);
  await expect
    .poll(async () => (await team.admin.api.usage.report.query(NOW)).total)
    .toMatchObject({ calls: 1, inputTokens: 100 });
});

test("the key follows no redirect and is not echoed, and a call ends with its caller", async () => {
  const [elsewhere, team] = [await scriptedModel(), await startTeam()];
  let closed: Promise<unknown>;
  const upstream = await serveOnLoopback(async (request, response) => {
    const { status } = JSON.parse(await text(request));
    const key = String(request.headers["x-api-key"]);
    closed = once(response, "close");
    response.writeHead(status, { location: `${elsewhere.url}/v1/messages`, "request-id": key, "retry-after": "7" });
    response.write(status === 401 ? `Bad key ${key.slice(0, 12)}***` : `You sent ${key}.`);
    if (status !== 200) response.end();
  });
  const { account, post } = agentFor(team, "anthropic", upstream);
  account.turnStarted();
  async function answer(status: number) {
    const reply = await post("/v1/messages", { ...MESSAGE, status });
    const whole = `${reply.status} ${JSON.stringify([...reply.headers])} ${await reply.text()}`;
    expect(whole).not.toMatch(/dummy|location/);
    return whole;
  }
  expect(await answer(307)).toMatch(/^400 .*do not follow redirects/);
  expect(await answer(401)).toMatch(/^401 .*rejected the API key/);
  expect(await answer(429)).toMatch(/^429 .*"retry-after","7".*You sent \[key\]\.$/);
  expect(elsewhere.requests()).toEqual([]);
  expect((await team.admin.api.usage.report.query(NOW)).total.calls).toBe(0);

  const open = await Promise.all(Array.from({ length: 16 }, () => post("/v1/messages", { ...MESSAGE, status: 200 })));
  expect(await answer(200)).toMatch(/^429 .*at most 16/);
  await Promise.all(open.map(({ body }) => body.cancel()));
  await closed;
});

test("after its turn, a token pays for a title and no more", async () => {
  const [model, team] = [await scriptedModel(), await startTeam()];
  const { account, post } = agentFor(team, "anthropic", model.url);
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  account.turnStarted();
  account.turnEnded();
  for (const status of [200, 200, 400]) expect((await post("/v1/messages", MESSAGE)).status).toBe(status);
});
