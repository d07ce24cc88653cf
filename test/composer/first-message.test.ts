import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MOCK_AGENT } from "@/test/agents/mock";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";

const files = { ".wheelhouse/rules/style.md": "RULE-BODY" };
const rulesIn = (text: string) => text.split("RULE-BODY").length - 1;

test("the model has the rules once after a first turn that failed, was undone, or began like a command", async () => {
  const model = await scriptedModel();
  const app = await startApp({ files, env: model.env });
  const rulesSeen = () => rulesIn(model.requests().at(-1).raw);

  const failed = openChat(app);
  model.reply("refused", { error: { status: 401, times: 1 }, text: "Accepted" });
  expect((await failed.say("refused")).outcome.reason).toBe("failed");
  await failed.say("second");
  expect(rulesSeen()).toBe(1);

  const undone = openChat(app);
  await undone.undo(await undone.say("opener"));
  await undone.say("another opener");
  await undone.say("follow-up");
  expect([rulesSeen(), model.requests().at(-1).prompt]).toEqual([1, "follow-up"]);

  await openChat(app).say("/tmp is full");
  expect(rulesSeen()).toBe(1);
});

test("a hosted agent gets the rules after a first turn that never reached it, and again once it has lost them", async () => {
  const app = await startApp({ files });
  const save = (command: string, create: boolean) =>
    app.api.hostedAgents.save.mutate({ id: "mock", create, options: { name: "Mock", command } });
  const chat = openChat(app, { backend: "mock" });
  const heard = async (): Promise<string[]> => JSON.parse(replyOf(await chat.say("recall"))).history;

  await save("false", true);
  expect((await chat.say("never arrives")).outcome.reason).toBe("failed");
  await save(MOCK_AGENT, false);
  expect((await heard()).map(rulesIn)).toEqual([1]);
  await app.restart();
  expect((await heard()).map(rulesIn)).toEqual([1, 0]);

  await app.restart();
  const home = app.services.config.env.HOME;
  for (const name of readdirSync(home)) if (name.startsWith("session-")) rmSync(join(home, name));
  const [only, ...more] = await heard();
  expect([only, more]).toEqual([expect.stringMatching(/^<rules>[\s\S]*RULE-BODY[\s\S]*never arrives/), []]);
});
