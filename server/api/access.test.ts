import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { startApp } from "@/test/support/app";
import { createHttpApp } from "./requests";
import { SOCKET_PATHS } from "./upgrades";

/** `fetch` does not let a test choose its Host. */
async function call(app, path, { body, ...options } = {}) {
  const [response] = await once(request(app.url.slice(0, -1) + path, options).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function upgradeStatus(app, path, headers) {
  return new Promise((resolve) => {
    const socket = new WebSocket(app.url.slice(0, -1).replace("http", "ws") + path, { headers });
    socket.on("open", () => resolve(101) ?? socket.close());
    socket.on("unexpected-response", (_, response) => resolve(response.resume().statusCode));
  });
}

const signedIn = (app) => ({ authorization: `Bearer ${app.token}` });

test("signed out, every route and socket is refused but health and sign-in", async () => {
  const app = await startApp();
  const routes = (await createHttpApp(app.services, null, null, "/")).routes.filter(({ method }) => method !== "ALL");
  expect(routes.length).toBeGreaterThan(8);
  for (const { method, path } of [
    ...routes,
    { method: "GET", path: "/icon.svg" },
    { method: "OPTIONS", path: "/api/me" },
  ]) {
    const { status, headers } = await call(app, path.replace(/:\w+(\{.*?\})?|\*/g, "x"), { method });
    expect(`${method} ${path} ${status}`).toBe(`${method} ${path} ${["/health", "/ready"].includes(path) ? 200 : 401}`);
    expect(headers["access-control-allow-origin"]).toBeUndefined();
  }
  for (const path of SOCKET_PATHS) expect(await upgradeStatus(app, path, {})).toBe(401);
});

test("the token works as a link, a form, a bearer and an API key, and leaves the address", async () => {
  const app = await startApp();
  const link = await call(app, `/s/abc?token=${app.token}&x=1`);
  expect([link.status, link.headers.location]).toEqual([303, expect.stringMatching(/^\/s\/abc\?x=1#page_key=/)]);
  const [setCookie] = link.headers["set-cookie"];
  expect(setCookie).toMatch(/HttpOnly; SameSite=Lax/);
  expect(setCookie).not.toContain(app.token);
  expect(link.headers.location).not.toContain(app.token);
  for (const headers of [signedIn(app), { "x-api-key": app.token }]) {
    expect((await call(app, "/api/me", { headers })).status).toBe(200);
  }
  expect((await call(app, "/api/me", { headers: { "x-api-key": "wrong" } })).status).toBe(401);
  expect((await call(app, "/?token=wrong")).body).toContain("not this server's token");

  for (const [next, location] of [
    ["/s/abc", "/s/abc"],
    ["//other.test/x", "/"],
    ["https://other.test/", "/"],
  ]) {
    const body = new URLSearchParams({ token: ` ${app.token}\n`, next }).toString();
    expect((await call(app, "/sign-in", { method: "POST", body })).headers.location.split("#")[0]).toBe(location);
  }
});

test("the cookie, which a dev server on the same host also receives, reads and runs nothing by itself", async () => {
  const app = await startApp();
  const { headers: answer } = await call(app, `/?token=${app.token}`);
  const headers = { cookie: answer["set-cookie"][0].split(";")[0] };
  const key = `?${answer.location.split("#")[1]}`;
  const admitted = [];
  for (const { method, path } of (await createHttpApp(app.services, null, null, "/")).routes) {
    const address = path.replace(/:\w+(\{.*?\})?|\*/g, "x.js");
    if (method !== "ALL" && (await call(app, address, { method, headers })).status !== 401) admitted.push(path);
  }
  expect([...new Set(admitted)].sort().join(" ")).toBe(
    "/ /docs /health /openapi.json /ready /reference/start.js /s/:session /s/:session/ /sign-out",
  );
  for (const path of SOCKET_PATHS) {
    expect(await upgradeStatus(app, path, headers)).toBe(401);
    expect(await upgradeStatus(app, path + key, {})).toBe(401);
  }
  expect(await upgradeStatus(app, `/trpc${key}`, headers)).toBe(101);
  expect((await call(app, `/api/projects${key}`, { headers })).status).toBe(200);
  const keyLost = await call(app, "/api/me?page_key=", { headers });
  expect([keyLost.status, keyLost.headers["set-cookie"]]).toEqual([401, [expect.stringContaining("Max-Age=0")]]);
});

test("a token that was made for us stays the same after a restart", async () => {
  const app = await startApp({ env: { WHEELHOUSE_TOKEN: undefined } });
  await app.restart();
  expect(app.token).toMatch(/^[\w-]{32}$/);
  expect((await call(app, "/api/me", { headers: signedIn(app) })).status).toBe(200);
});

test("a foreign Origin or Host is refused, sockets included, and the public address works", async () => {
  const app = await startApp({ baseUrl: "https://ide.test/tools/ide/" });
  for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"]) {
    const headers = { ...signedIn(app), origin };
    expect((await call(app, "/api/me", { headers })).status).toBe(403);
    for (const path of SOCKET_PATHS) expect(await upgradeStatus(app, path, headers)).toBe(403);
  }
  const embedded = { ...signedIn(app), "sec-fetch-site": "same-site", "sec-fetch-dest": "script" };
  expect((await call(app, "/api/me", { headers: embedded })).status).toBe(403);
  const foreign = await call(app, "/", { headers: { ...signedIn(app), host: "other.test" } });
  expect([foreign.status, foreign.body]).toEqual([403, expect.stringContaining("--base-url")]);

  const proxied = { ...signedIn(app), origin: "https://ide.test" };
  for (const prefix of ["", "/tools/ide"]) {
    expect(await upgradeStatus(app, `${prefix}/trpc`, proxied)).toBe(101);
    expect((await call(app, `${prefix}/api/me`, { headers: { ...proxied, host: "ide.test" } })).status).toBe(200);
  }
});
