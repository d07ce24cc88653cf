import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { dayOf } from "@/lib/days";
import { type Model, startModel } from "@/test/support/model";

export const TEAM_KEY = "dummy-team-key-4f1c";
export const OWN_KEY = "dummy-own-key-9b7e";

/** Yesterday to tomorrow, so that a test may run across midnight. */
export const NOW = { from: dayOf(Date.now() - 86_400_000), to: dayOf(Date.now() + 86_400_000) };

export async function scriptedModel() {
  const model = await startModel();
  onTestFinished(model.stop);
  return model;
}

export function keysFor(model: Model, prompt: string) {
  return model.requests(prompt).map(({ headers }) => headers["x-api-key"]);
}

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
