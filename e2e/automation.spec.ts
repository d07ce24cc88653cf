import { conversation, expect, expectAccessible, test } from "./fixtures";

test("a workflow is drawn, edited, run and approved, a schedule is run, and memory is edited", async ({
  page,
  ide,
  model,
}) => {
  await ide.start();
  model.reply("Plan this change", "Step one: **round half up**.");
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const dialog = page.getByRole("dialog").last();
  await button("Automation").click();
  await button("New workflow").click();
  await button(/^test/).click();
  await button("Add: Script").click();
  await dialog.getByLabel("Node name").fill("announce");
  await dialog.getByLabel("Command").fill('echo "shipped $WORKFLOW_INPUT"');
  await expectAccessible(page);
  await button("Save").click();

  await button(/^Run Plan/).click();
  await dialog.getByLabel("What should it work on?").fill("the totals");
  await button("Run").click();
  const node = page.getByRole("region", { name: "Node" });
  await expect(node).toContainText("Step one: round half up.");
  await expectAccessible(page);
  await button("Approve").click();
  await expect(node).toContainText("shipped the totals");
  await button(/^plan/).click();
  await button("Open session").click();
  await expect(conversation(page)).toContainText("round half up");

  await button("Add").click();
  await page.getByRole("menuitem", { name: "New schedule" }).click();
  await dialog.getByLabel("Name").fill("Morning check");
  await dialog.getByLabel("Message", { exact: true }).fill("look around");
  await dialog.getByLabel("Cron expression", { exact: true }).fill("every day");
  await button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText('"every day" is not a cron expression');
  await dialog.getByLabel("Cron expression", { exact: true }).fill("0 9 1 1 *");
  await button("Save").click();
  await button("Run Morning check now").click();
  await expect(node).toContainText("Noted.");

  await button("Settings").click();
  await page.getByRole("tab", { name: "Memory" }).click();
  await button("Add memory").click();
  await dialog.getByLabel("What to remember").fill("发布前先跑测试");
  await dialog.getByRole("button", { name: "Save" }).click();
  await page.getByLabel("Search memory").fill("测试");
  await expect(page.getByRole("list", { name: "Memory" })).toContainText("发布前先跑测试");
  await page.getByRole("tab", { name: "Plugins" }).click();
  await page.getByRole("checkbox", { name: "jira" }).click();
  await expect(page.getByRole("list", { name: "Plugins" })).toContainText("needs the settings");
});
