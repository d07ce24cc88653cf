import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { startApp } from "@/test/support/app";
import { freePort } from "@/test/support/proxy";

/** A dev server that answers with the request it got, and sets the headers named in the query. */
async function startDevServer() {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, headers });
    for (const [name, value] of new URL(url, "http://app").searchParams) response.appendHeader(name, value);
    response.end("app");
  });
  new WebSocketServer({ server }).on("connection", (socket, { headers }) => socket.send(JSON.stringify(headers)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { port: server.address().port, requests };
}

function invite(app, port, more = {}) {
  return app.api.previews.open.mutate({ workspaceId: app.workspaceId, port, ideOrigin: app.url, ...more });
}

async function enter(link) {
  const { headers } = await fetch(link, { redirect: "manual" });
  return {
    origin: new URL(link).origin,
    cookie: headers.get("set-cookie").split(";")[0],
    location: headers.get("location"),
  };
}

test("a preview has its own origin and sign-in, and our cookies stop at it", async () => {
  const [app, dev] = [await startApp(), await startDevServer()];
  const link = await invite(app, dev.port, { path: "//about?x=界" });
  const { origin, cookie, location } = await enter(link);
  expect(origin).not.toBe(new URL(app.url).origin);
  expect(location).toBe(`${origin}//about?x=%E7%95%8C`);
  expect((await fetch(link)).status).toBe(401);
  expect((await fetch(origin)).status).toBe(401);
  expect((await fetch(origin, { method: "POST", headers: { cookie, origin: "http://other.test" } })).status).toBe(403);
  expect(dev.requests).toEqual([]);

  const headers = { cookie: `wheelhouse_3000=ours; theme=dark; ${cookie}`, origin };
  const seenByApp = { cookie: "theme=dark", host: `localhost:${dev.port}`, origin: `http://localhost:${dev.port}` };
  expect(await (await fetch(`${origin}/page`, { headers })).text()).toBe("app");
  expect(dev.requests).toMatchObject([{ url: "/page", headers: seenByApp }]);
  const [message] = await once(new WebSocket(origin, { headers }), "message");
  expect(JSON.parse(message)).toMatchObject(seenByApp);
  await expect(once(new WebSocket(origin), "open")).rejects.toThrow("401");
  await expect(once(new WebSocket(origin, { headers: { cookie, origin: "null" } }), "open")).rejects.toThrow("403");

  const other = await enter(await invite(app, (await startDevServer()).port));
  const borrowed = `${other.cookie.split("=")[0]}=${cookie.split("=")[1]}`;
  expect((await fetch(other.origin, { headers: { cookie: borrowed } })).status).toBe(401);
});

test("an app's redirects stay in the preview, only the IDE frames it, and it cannot set our cookies", async () => {
  const [app, dev] = [await startApp(), await startDevServer()];
  const { origin, cookie } = await enter(await invite(app, dev.port));
  const query = new URLSearchParams([
    ["location", `http://localhost:${dev.port}/login?next=1`],
    ["set-cookie", "wheelhouse_3000=replaced"],
    ["set-cookie", "session=1; Domain=localhost; Path=/"],
    ["x-frame-options", "DENY"],
    ["content-security-policy", "img-src 'self'; frame-ancestors 'none'"],
  ]);
  const { headers } = await fetch(`${origin}/?${query}`, { headers: { cookie } });
  expect(headers.get("location")).toBe("/login?next=1");
  expect(headers.getSetCookie()).toEqual(["session=1; Path=/"]);
  expect(headers.get("x-frame-options")).toBeNull();
  expect(headers.get("content-security-policy")).toBe(
    `img-src 'self';, frame-ancestors 'self' ${new URL(app.url).origin}`,
  );
});

test("behind a proxy it takes the configured ports and address, and says when they are missing", async () => {
  const [port, dev, second] = [await freePort(), await startDevServer(), await startDevServer()];
  const ideOrigin = "https://ide.test";
  const plain = await startApp();
  await expect(invite(plain, dev.port, { ideOrigin })).rejects.toThrow("WHEELHOUSE_PREVIEW_URL");
  await expect(invite(plain, Number(new URL(plain.url).port))).rejects.toThrow("belongs to Wheelhouse");

  const app = await startApp({
    env: { WHEELHOUSE_PREVIEW_PORTS: `${port}`, WHEELHOUSE_PREVIEW_URL: "https://p{port}.ide.test" },
  });
  for (const { port: appPort } of [dev, second]) {
    expect(new URL(await invite(app, appPort, { ideOrigin })).origin).toBe(`https://p${port}.ide.test`);
  }
});

test.runIf(process.platform === "linux")(
  "lists the workspace's servers, and waits for one that has stopped",
  async () => {
    const app = await startApp();
    const { workspaceId } = app;
    await startDevServer();
    const port = await freePort();
    const args = [
      "-e",
      `require("http").createServer((_, response) => response.end("up")).listen(${port}, "localhost")`,
    ];
    const server = await app.services.workspaces.runner(workspaceId).spawn({ command: "node", args });
    await expect.poll(() => app.api.previews.ports.query({ workspaceId })).toEqual([{ port, program: "node" }]);
    const { origin, cookie } = await enter(await invite(app, port));
    expect(await (await fetch(origin, { headers: { cookie } })).text()).toBe("up");
    await server.kill();
    const waiting = await fetch(origin, { headers: { cookie } });
    expect([waiting.status, waiting.headers.get("refresh")]).toEqual([502, "1"]);
  },
);
