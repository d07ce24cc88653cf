import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineTool } from "@/server/agents/builtin/tools/define";
import { openChat } from "../support/chat";
import { call, setUp } from "./support";

test("the system prompt holds the folder, the stack and the project's instructions, and then stays as it is", async () => {
  const instructions = "Write {{session_meta}} literally.\n";
  const files = {
    "Cargo.toml": "[package]",
    "AGENTS.md": `\uFEFF${instructions}`,
    "CLAUDE.md": instructions,
    ".cursorrules": "Be brief.",
  };
  const { app, chat, model } = await setUp({ files });
  await chat.say("one");
  app.write("AGENTS.md", "Changed");
  await chat.say("two");

  const [first, second] = model.requests();
  expect(first.system).toContain(`Working folder: ${app.folder}`);
  expect(first.system).toMatch(/# Detected stack\n.*Rust.*Cargo\.toml/);
  expect(first.system).toContain(
    `<file path="AGENTS.md">\n${instructions}</file>\n\n<file path=".cursorrules">\nBe brief.`,
  );
  expect(second.system).toBe(first.system);
  expect(first.prompt).toBe("one");

  await openChat(app, { mode: "plan" }).say("three");
  expect(model.requests().at(-1).prompt).toMatch(/^three.*plan mode/s);
});

test("a setup sets the system prompt, limits the tools and caps the rounds", async () => {
  const { app, model, agentWith } = await setUp();
  app.services.builtinAgents.tools.register(() => [
    defineTool({
      name: "shout",
      description: "Shouts",
      kind: "other",
      input: z.object({ text: z.string() }),
      title: () => "Shout",
      run: async ({ text }) => text.toUpperCase(),
    }),
  ]);
  const prompt = await agentWith({
    systemPrompt: { mode: "replace", text: "Be a parrot." },
    tools: ["shout"],
    maxTurns: 2,
  });
  const round = { tools: [call("shout", { text: "hi" }), call("write_file", { path: "a", content: "" })] };
  model.reply("go", round, round, round);
  expect(await prompt("go")).toBe("max_turns");
  expect(model.requests("go")).toMatchObject([
    { system: "Be a parrot.", tools: ["shout"] },
    { toolResults: ["HI", expect.stringContaining("no tool named write_file")] },
  ]);
  expect(existsSync(join(app.folder, "a"))).toBe(false);

  await (await agentWith({ tools: [] }))("no tools");
  expect(model.requests("no tools")[0].body.tools).toBeUndefined();
});

test("a setup brings its own tools, side jobs and provider, and the configured key then goes nowhere", async () => {
  const { model, agentWith } = await setUp({
    files: { ".agents/skills/ship/SKILL.md": "---\nname: ship\n---\nPush." },
  });
  const report = { name: "report", description: "Reports", inputSchema: { type: "object" } };
  const sections = [
    { name: "task", content: "Boil it down.", enabled: true, order: 1, stacks: [], builtin_only: false },
  ];
  const setup = {
    tools: ["bash", "skill"],
    disallowedTools: ["bash"],
    guidance: { skillGroupIds: [] },
    sessionTools: {
      tools: [{ ...report, call: async () => ({ text: "Reported", images: [], isError: false }) }],
      server: null,
    },
    sideJobs: { templates: { compressor: sections, title: [], plan_mode: [] }, compressorModel: "anthropic:cheap" },
  };
  model.reply("go", { tools: [call("report"), call("skill", { name: "ship" })] }, "Done");
  model.reply("</transcript>", "A summary");
  let prompt = await agentWith(setup);
  await prompt("go");
  await prompt("/compact");
  expect(model.requests().slice(-2)).toMatchObject([
    { tools: ["skill", "report"], toolResults: ["Reported", expect.stringContaining("no skill named ship")] },
    { model: "cheap", system: "Boil it down." },
  ]);

  const provider = { id: "anthropic", format: "anthropic", apiKey: null, baseUrl: model.url, model: "theirs" } as const;
  prompt = await agentWith({ ...setup, provider });
  await prompt("hello");
  await prompt("/compact");
  expect(
    model
      .requests()
      .slice(-2)
      .map((request) => [request.model, request.headers["x-api-key"]]),
  ).toEqual([
    ["theirs", ""],
    ["theirs", ""],
  ]);
});
