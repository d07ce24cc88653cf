import { symlinkSync } from "node:fs";
import { join } from "node:path";
import releases from "@/config/backends.json" with { type: "json" };
import { MOCK_AGENT, startRegistry } from "@/test/agents/mock";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

test("a first run installs an agent, and settings add and remove another", async ({ page, ide }) => {
  const registry = await startRegistry(releases.gemini);
  try {
    const server = await ide.start({ noModel: true, env: registry.env, files: { ".mcp.json": "{}" } });
    await page.getByRole("tab", { name: "Install an agent" }).click();
    await page.getByRole("button", { name: "Install: Qwen Code" }).click();
    await expect(page.getByRole("alert").filter({ hasText: "Qwen Code could not be installed" })).toBeVisible();
    await page.getByRole("button", { name: "Install: Gemini CLI" }).click();
    await expect(page.getByRole("progressbar", { name: "Installing Gemini CLI" })).toBeVisible();
    registry.hold.release();
    await expect(page.getByRole("region", { name: "Connect a model" })).toBeHidden();
    await sendMessage(page, "hello");
    await expect(conversation(page)).toContainText("Heard");

    symlinkSync(MOCK_AGENT, join(server.base, "bin/codex-acp"));
    await page.getByRole("button", { name: "Settings", exact: true }).click();
    await page.getByRole("tab", { name: "Agents" }).click();
    await expect(page.getByRole("listitem", { name: "Gemini CLI" })).toContainText("In the data folder");
    await expect(page.getByRole("listitem", { name: "Codex" })).toContainText("Found on PATH");
    await page.getByRole("button", { name: "Add agent" }).click();
    const dialog = page.getByRole("dialog", { name: "Add agent" });
    await dialog.getByLabel("Name").fill("My Agent");
    await dialog.getByLabel("Command").fill("no-such-agent");
    await dialog.getByRole("button", { name: "Add variable" }).click();
    await dialog.getByLabel("Variable name").fill("MY_KEY");
    await dialog.getByLabel("Value").fill("secret");
    await dialog.getByLabel("Value").press("Enter");
    await expect(dialog.getByRole("alert")).toContainText('"no-such-agent" was not found');
    await dialog.getByLabel("Command").fill(MOCK_AGENT);
    await dialog.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("listitem", { name: "My Agent" })).toContainText("Installed");
    await page.getByLabel("Trust this folder").click();
    await expect
      .poll(() => server.api.hostedAgents.trust.query({ workspaceId: server.workspaceId }))
      .toEqual({
        trusted: true,
        paths: [".mcp.json"],
      });
    await expectAccessible(page);
    await page.getByRole("button", { name: "Remove My Agent" }).click();
    await page.getByRole("button", { name: "Remove", exact: true }).click();
    await expect(page.getByRole("listitem", { name: "My Agent" })).toBeHidden();
  } finally {
    registry.stop();
  }
});

test("real Claude asks before it writes, and a refused key leads to its sign-in", async ({ page, ide, model }) => {
  const server = await ide.start({ env: agentEnv(model) });
  installAgents(server);
  const config = { backend: "claude-code-acp", model: null, mode: "ask" as const };
  const write = { name: "Write", input: { file_path: join(server.folder, "src/hello.txt"), content: "Hello\n" } };
  model.reply("write a greeting", { text: "I will add it.", tools: [write] }, "It is written.");
  const message = { id: "first", text: "write a greeting" };
  await server.api.sessions.send.mutate({ workspaceId: server.workspaceId, sessionId: "claude", config, message });
  await page.goto(`${server.url}s/claude`);
  await expect(conversation(page).getByRole("button", { name: "Allow", exact: true })).toBeVisible({ timeout: 30_000 });
  await conversation(page).getByRole("button", { name: "Allow", exact: true }).click();
  await expect(conversation(page)).toContainText("It is written.");
  expect(server.read("src/hello.txt")).toBe("Hello\n");

  model.reply("once more", { error: { status: 401, message: "invalid x-api-key" } });
  await sendMessage(page, "once more");
  await expect(conversation(page)).toContainText("refused the key", { timeout: 30_000 });
  await expect(conversation(page).getByRole("button", { name: "Sign in to Claude Agent" })).toBeVisible();

  // The sign-in itself needs the provider, so a stand-in shows what is run.
  await server.api.hostedAgents.save.mutate({ id: config.backend, options: { command: "/bin/echo" } });
  await conversation(page).getByRole("button", { name: "Sign in to Claude Agent" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Sign in" }).click();
  await expect(page.locator(".xterm-rows")).toContainText("--cli auth login");
});
