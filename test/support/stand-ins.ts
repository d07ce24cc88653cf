import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { type Model, startModel } from "./model";

/** The scripted model, until the test ends. */
export async function scriptedModel(): Promise<Model> {
  const model = await startModel();
  onTestFinished(model.stop);
  return model;
}

/** An HTTP server, until the test ends. Resolves to its origin. */
export async function serveOnLoopback(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
