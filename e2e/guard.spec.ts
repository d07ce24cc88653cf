import { join } from "node:path";
import { packageRoot } from "@/test/support/workspace";
import { expect, expectAccessible, test } from "./fixtures";

const EXAMPLE = join(packageRoot, "examples/mcp-env-info/server.js");

test("the guard and MCP servers are set up in the settings", async ({ page, ide }) => {
  const offer = (...args: string[]) => JSON.stringify({ mcpServers: { env: { command: "node", args } } });
  const server = await ide.start({
    files: { "package.json": "{}", "pnpm-lock.yaml": "", ".mcp.json": offer(EXAMPLE) },
  });
  const item = (name: string) => page.getByRole("listitem", { name, exact: true });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await button("Settings").click();
  await page.getByRole("tab", { name: "Guard" }).click();
  const verdicts = page.getByRole("list", { name: "Verdicts" }).getByRole("listitem");
  const trial = page.getByRole("textbox", { name: "Try a command" });
  await trial.fill("pnpm -r publish");
  await expect(verdicts).toHaveText(Array(4).fill(/Denied.*may not publish/));
  await trial.fill("pnpm test --run");
  await expect(verdicts).toHaveText([/Asks/, /Asks/, /Denied/, /Runs/]);
  await item("pnpm").getByRole("button", { name: "Allow" }).click();
  await expect(verdicts).toHaveText([/Asks/, /Runs/, /Denied/, /Runs/]);
  await button("Add rule").click();
  await page.getByRole("textbox", { name: "Pattern" }).fill("pnpm test *");
  await page.keyboard.press("Enter");
  await expect(verdicts).toHaveText([/Runs/, /Runs/, /Denied/, /Runs/]);
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "Denied commands" }).fill("pnpm test");
  await button("Save profile").click();
  await expect(verdicts).toHaveText(Array(4).fill(/security profile forbids/));

  await page.getByRole("tab", { name: "MCP servers" }).click();
  await button("Add server").click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("broken");
  await page.getByRole("textbox", { name: "Command" }).fill("sh");
  await page.getByRole("textbox", { name: "Arguments" }).fill('-c\necho "refused $API_KEY" >&2; exit 1');
  await button("Add value").click();
  await page.getByLabel("Key", { exact: true }).fill("API_KEY");
  await page.getByLabel("Value", { exact: true }).fill("dummy-secret");
  await button("Save").click();
  await expect(item("broken").getByRole("alert")).toContainText("refused [hidden]");

  await expect(item("env")).toContainText("Off");
  await item("env").getByRole("button", { name: "Allow in this workspace" }).click();
  await item("env").getByText("Tools: 1").click();
  await expect(item("env").getByText("get_env_info")).toBeVisible();
  await expect(page.getByText("Security profile saved")).toBeHidden();
  await expectAccessible(page);
  server.write(".mcp.json", offer("other.js"));
  await expect(item("env")).toContainText(/Off.*other\.js/s);
});
