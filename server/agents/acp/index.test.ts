import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import releases from "@/config/backends.json";
import { MOCK_AGENT, startRegistry } from "@/test/agents/mock";
import pinned from "@/test/agents/package.json";
import { agentEnv } from "@/test/agents/setup";
import { startAgent, uploadSamples } from "@/test/contract/harness";
import { startApp, type TestApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";

async function overviewOf(app: TestApp, id: string) {
  return (await app.services.hostedAgents.overview()).agents.find((agent) => agent.id === id);
}

test("the versions that are offered are the versions that are tested", () => {
  const offered = Object.values(releases).map((release) => [release.package, release.version]);
  expect(Object.fromEntries(offered)).toEqual(pinned.dependencies);
});

test("an agent is installed into the data folder, and a cancelled or failed install leaves nothing", async () => {
  const registry = await startRegistry(releases.gemini);
  onTestFinished(registry.stop);
  const app = await startApp({ env: registry.env });
  const { hostedAgents } = app.api;
  const chat = openChat(app, { backend: "gemini" });
  expect((await chat.say("hello")).outcome).toMatchObject({
    failure: { kind: "not_installed", message: "Gemini CLI is not installed." },
  });

  const cancelled = hostedAgents.install.mutate({ id: "gemini" });
  await registry.hold.reached;
  expect(await overviewOf(app, "gemini")).toMatchObject({ state: "not_installed", install: { state: "running" } });
  await hostedAgents.cancelInstall.mutate({ id: "gemini" });
  await cancelled;
  await hostedAgents.install.mutate({ id: "qwen" });
  expect((await overviewOf(app, "qwen")).install).toEqual({ state: "failed", error: expect.stringContaining("404") });
  expect(readdirSync(join(app.dataDir, "agents"))).toEqual([]);

  registry.hold.release();
  await hostedAgents.install.mutate({ id: "gemini" });
  expect(await overviewOf(app, "gemini")).toMatchObject({
    state: "ready",
    install: null,
    installed: { source: "data folder", version: releases.gemini.version },
  });
  expect(replyOf(await chat.say("hello again"))).toBe("Heard");
  expect(readdirSync(app.folder)).toEqual([]);

  await hostedAgents.remove.mutate({ id: "gemini" });
  expect((await overviewOf(app, "gemini")).state).toBe("not_installed");
});

test("Codex says which Node it needs, and takes one that is named", async () => {
  const app = await startApp();
  symlinkSync(MOCK_AGENT, join(app.base, "bin/codex-acp"));
  if (Number.parseInt(process.versions.node, 10) < 22) {
    const needs = { state: "unsupported", detail: expect.stringContaining("needs Node 22") };
    expect(await overviewOf(app, "codex")).toMatchObject(needs);
  }
  await expect(app.api.hostedAgents.setNode.mutate({ path: "/bin/true" })).rejects.toThrow("is not a Node program");
  const newer = join(app.base, "newer-node");
  writeFileSync(newer, "#!/bin/sh\necho v24.1.0\n", { mode: 0o755 });
  await app.api.hostedAgents.setNode.mutate({ path: newer });
  expect((await overviewOf(app, "codex")).state).toBe("ready");
  expect((await app.services.hostedAgents.signIn("codex")).args).toContain(newer);
});

test("a custom agent is refused with the cause, and one that is no ACP agent fails clearly", async () => {
  const app = await startApp();
  const add = (id: string, options: object) => app.api.hostedAgents.save.mutate({ id, create: true, options });
  await expect(add("gemini", { name: "Mine", command: "true" })).rejects.toThrow('The id "gemini" is taken');
  await expect(add("mine", { name: "Mine" })).rejects.toThrow("needs a name and a command");
  await expect(add("mine", { name: "Mine", command: "agent --acp" })).rejects.toThrow("was not found");
  await expect(add("../up", { name: "Mine", command: "true" })).rejects.toThrow("small letters");
  await add("constructor", { name: "Mine", command: "sh", args: ["-c", "echo Unknown option >&2; exit 2"] });
  expect((await openChat(app, { backend: "constructor" }).say("hello")).outcome).toMatchObject({
    failure: { kind: "crashed", message: "Mine stopped unexpectedly (exit code 2).\nUnknown option" },
  });
});

test("a provider's key goes to its agent, but not when it is turned off or the setup names an address", async () => {
  const model = await scriptedModel();
  const app = await startApp({ env: agentEnv(model) });
  symlinkSync(MOCK_AGENT, join(app.base, "bin/gemini"));
  const keysWith = async (setup) => {
    const { agent, updates, say } = await startAgent(app, "gemini", setup);
    await say("env");
    await agent.close();
    const seen = JSON.parse(updates.find(({ type }) => type === "text").text);
    return Object.keys(seen).filter((name) => name.endsWith("_API_KEY"));
  };
  expect(await keysWith({ process: { env: { DEBUG: "1" } } })).toEqual(["GEMINI_API_KEY"]);
  expect(await keysWith({ process: { env: { GOOGLE_GEMINI_BASE_URL: app.url } } })).toEqual([]);
  expect(await keysWith({ process: { command: MOCK_AGENT } })).toEqual([]);
  await app.api.hostedAgents.setUseProviderKeys.mutate({ id: "gemini", use: false });
  expect(await keysWith({})).toEqual([]);
});

test("a setup's metadata reaches the agent, but cannot replace the rules that make it ask", async () => {
  const app = await startApp();
  symlinkSync(MOCK_AGENT, join(app.base, "bin/claude-agent-acp"));
  const { agent, updates, say } = await startAgent(app, "claude-code-acp", { metadata: { team: "a" } });
  await say("meta");
  await agent.close();
  expect(Object.keys(JSON.parse(updates.find(({ type }) => type === "text").text))).toEqual(["claudeCode", "team"]);
  await expect(startAgent(app, "claude-code-acp", { metadata: { claudeCode: {} } })).rejects.toThrow(
    "cannot be replaced",
  );
});

test("only our own copies of uploads are removed, however the turn ends, unless they are to be kept", async () => {
  const app = await startApp({ git: true });
  symlinkSync(MOCK_AGENT, join(app.base, "bin/gemini"));
  const folders = () => readdirSync(app.folder).filter((name) => name !== ".git");
  const chat = openChat(app, { backend: "gemini" });
  const attachments = await uploadSamples(app);

  expect((await chat.say("exit", { attachments })).outcome).toMatchObject({ reason: "failed" });
  expect(folders()).toEqual([]);

  const stopped = await chat.send("abort", { attachments });
  await chat.until(({ turns }) => turns[1] && replyOf(turns[1]) === "Busy");
  const [folder] = folders();
  app.write(`${folder}/theirs.txt`, "x");
  await chat.stop();
  await chat.ended(stopped);
  expect(readdirSync(join(app.folder, folder))).toEqual(["theirs.txt"]);

  await app.api.hostedAgents.setKeepUploads.mutate({ keep: true });
  expect((await chat.say("keep", { attachments })).changes.total).toBe(0);
  await app.restart();
  const kept = folders().find((name) => name !== folder);
  expect(existsSync(join(app.folder, kept, "报告 一.pdf"))).toBe(true);
  expect(app.git("status", "--porcelain")).toBe(`?? ${folder}/\n`);
});
