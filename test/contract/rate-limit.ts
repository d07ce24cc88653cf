import { expect } from "vitest";
import { openChat } from "@/test/support/chat";
import { startWithAgents } from "./harness";

export async function qwenRateLimit() {
  const { model, app } = await startWithAgents("qwen");
  model.reply("busy", { error: { status: 429, message: "Slow down", retryAfter: 0.01 } });
  const { outcome } = await openChat(app, { backend: "qwen" }).say("busy");
  expect(outcome).toMatchObject({ failure: { kind: "rate_limit", message: expect.stringContaining("Qwen Code") } });
}
