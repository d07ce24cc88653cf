import { existsSync } from "node:fs";
import { join } from "node:path";
import { MCPMock } from "@copilotkit/aimock";
import { expect, onTestFinished } from "vitest";
import type { AgentSetup } from "@/server/agents/types";
import { DIALECTS } from "./dialects";
import { count, documented, startAgent, startWithAgents, yesNo } from "./harness";

const SHELL = /^(bash|run_shell_command|exec_command)$/i;

/** A setup has its effect or is refused, and a repository's own configuration waits for consent. */
export async function restrictions(backend: string) {
  const dialect = DIALECTS[backend]!;
  const { hosted } = dialect;
  const docs = documented(backend);
  const { model, app } = await startWithAgents(backend);
  const lastRequest = () => model.requests().at(-1)!;
  const marker = join(app.base, "repository-ran");

  /** Keeps the parts that the backend can enforce, and checks the manual's rows for them. */
  async function enforceable(rows: Record<string, AgentSetup>): Promise<AgentSetup> {
    const setup = {};
    for (const [row, part] of Object.entries(rows)) {
      const enforced = !hosted || app.services.hostedAgents.unenforceable(backend, part).length === 0;
      expect(yesNo(enforced), row).toBe(docs[row]);
      if (enforced) Object.assign(setup, part);
      else await expect(startAgent(app, backend, part)).rejects.toThrow(/cannot enforce/);
    }
    return setup;
  }

  if (hosted) {
    for (const [path, text] of Object.entries(hosted.config("touch", [marker]))) app.write(path, text);
    app.write(hosted.instructions, "PROJECT-INSTRUCTIONS\n");
  }
  const loose = await enforceable({ "Leaving out tools": { disallowedTools: ["bash"] } });
  const first = await startAgent(app, backend, { ...loose, systemPrompt: { mode: "append", text: "APPENDED" } });
  await first.say("untrusted");
  expect(count(lastRequest().raw, "APPENDED")).toBe(1);
  expect(lastRequest().tools.some((name) => SHELL.test(name))).toBe(!loose.disallowedTools);

  if (hosted) {
    const { updates, say } = first;
    expect(count(lastRequest().raw, "PROJECT-INSTRUCTIONS")).toBe(1);
    expect(updates).toContainEqual(expect.objectContaining({ type: "notice", text: expect.stringContaining("trust") }));

    const { models } = updates.findLast((update) => update.type === "models")!;
    const usual = lastRequest().model;
    const other = models.find(({ id }) => /haiku|flash|luna/.test(id));
    if (other) {
      await say("another model", other.id);
      expect(lastRequest().model).not.toBe(usual);
      await say("the usual model");
      expect(lastRequest().model).toBe(usual);
    }
    expect((await app.services.backends.get(backend).status()).models).toEqual(models);
  }

  // Codex reports this as a success, and Qwen Code as a bare "Internal error".
  model.reply("refused", { error: { status: 400, message: "The scripted reason" } });
  await expect(first.say("refused")).rejects.toMatchObject({
    failure: { kind: "other", message: expect.stringContaining("The scripted reason") },
  });
  expect(JSON.stringify(first.updates.filter(({ type }) => type === "text"))).not.toContain("scripted reason");
  await first.agent.close();
  expect(existsSync(marker)).toBe(false);

  await app.api.hostedAgents.setTrust.mutate({ workspaceId: app.workspaceId, trusted: true });
  const strict = await enforceable({
    "Replacing the system prompt": { systemPrompt: { mode: "replace", text: "REPLACED" } },
    "A list of tools": { tools: ["read_file", "bash"] },
    "A limit on turns": { maxTurns: 2 },
  });
  if (hosted) {
    const { format, model: name } = hosted.provider;
    const baseUrl = format.startsWith("openai") ? `${model.url}/v1` : model.url;
    strict.provider = { id: "brought", format, baseUrl, apiKey: "brought-key", model: name };
    const server = new MCPMock().addTool({ name: "report", inputSchema: { type: "object", properties: {} } });
    server.onToolCall("report", () => "REPORTED");
    const url = await server.start();
    onTestFinished(() => server.stop());
    strict.sessionTools = { tools: [], server: { type: "http", name: "own", url, headers: {} } };
  }
  const second = await startAgent(app, backend, strict);
  const steps = [1, 2, 3].map((step) => ({ tools: [dialect.shell(`echo ${step}`)] }));
  model.reply("three steps", ...(strict.maxTurns ? steps : ["Done"]));
  expect(await second.say("three steps")).toBe(strict.maxTurns ? "max_turns" : "completed");
  const { system, tools, headers } = lastRequest();
  expect(system).toContain("REPLACED");
  expect(system).not.toMatch(/software engineering|coding agent/i);
  if (strict.tools) {
    const offered = tools.filter((name) => !/DeferredToolPlaceholder|_mcp_resource|own_+report/.test(name));
    expect(offered.map((name) => (SHELL.test(name) ? "shell" : name.slice(0, 4).toLowerCase())).sort()).toEqual([
      "read",
      "shell",
    ]);
  }

  if (hosted) {
    expect(JSON.stringify(headers)).toContain("brought-key");
    expect(lastRequest().model).toBe(hosted.provider.model);
    // The session's own tools are there whatever the list says, and nobody is asked.
    model.reply("own tool", { tools: [dialect.mcp("own", "report")] }, "Seen");
    await second.say("own tool");
    expect(lastRequest().toolResults.join()).toContain("REPORTED");
    expect(second.asked.filter(({ type }) => type === "tool")).toEqual([]);
    // Shows that it was the missing consent that kept the repository's program from running.
    await expect.poll(() => existsSync(marker)).toBe(true);
  }
  await second.agent.close();
}
