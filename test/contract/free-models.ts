import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openChat } from "@/test/support/chat";
import { startWithAgents } from "./harness";

export async function freeModels() {
  const { model, app } = await startWithAgents("opencode");
  // The scripted model stands in for that service.
  const service = { options: { baseURL: `${model.url}/v1` }, models: { free: { cost: { input: 0, output: 0 } } } };
  mkdirSync(join(app.home, ".config/opencode"), { recursive: true });
  writeFileSync(
    join(app.home, ".config/opencode/opencode.json"),
    JSON.stringify({ provider: { opencode: service }, model: "opencode/free", small_model: "opencode/free" }),
  );
  await app.api.hostedAgents.setUseProviderKeys.mutate({ id: "opencode", use: false });

  const chat = openChat(app, { backend: "opencode" });
  expect((await chat.say("unchosen")).outcome).toMatchObject({
    failure: { message: expect.stringContaining("opencode/free, an outside service that nobody chose") },
  });
  expect([...model.requests(), ...model.titleRequests()]).toEqual([]);

  await app.api.sessions.configure.mutate({ sessionId: chat.sessionId, config: { model: "opencode/free" } });
  expect((await chat.say("chosen")).outcome).toEqual({ reason: "completed" });
}
