import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedModel } from "@/test/support/stand-ins";
import { startApp } from "../support/app";
import { openChat, replyOf } from "../support/chat";

test("a provider is reached through the proxy that the variables name, unless it is on loopback", async () => {
  const model = await scriptedModel();
  const { port } = new URL(model.url);
  const tunnels = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(Number(port), "127.0.0.1");
    for (const end of [socket, upstream]) end.on("error", () => {});
    socket.pipe(upstream).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("http_proxy", `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv("no_proxy", "");

  // The same model, under a spelling of its address that does not count as loopback.
  const distant = `[::ffff:7f00:1]:${port}`;
  const app = await startApp({ env: { ...model.env, OPENAI_BASE_URL: `http://${distant}/v1` } });
  model.reply("near", "Direct");
  model.reply("far", "Tunnelled");
  expect(replyOf(await openChat(app).say("near"))).toBe("Direct");
  expect(tunnels).toEqual([]);
  expect(replyOf(await openChat(app, { model: "openai:m" }).say("far"))).toBe("Tunnelled");
  expect(tunnels).toContain(distant);
});
