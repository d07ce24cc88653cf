import type { Page } from "@playwright/test";
import { foundTeam } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const OWN_KEY = "dummy-own-key-9b7e";

async function openAs(page: Page, url: string, { cookie }: { cookie: string }) {
  const pairs = cookie.split("; ").map((pair) => pair.split(/=(.*)/));
  await page.context().clearCookies();
  await page.context().addCookies(pairs.map(([name, value]) => ({ name, value, url })));
  await page.goto(url);
}

test("an admin sets a budget, a member runs into it and carries on with their own key", async ({ page, model }) => {
  const server = await startServer({ args: ["--team"], env: model.env });
  const team = await foundTeam(server.url);
  try {
    const member = await team.join("editor", "Member");
    model.reply("question", { text: "An answer.", usage: { input: 100_000, output: 20_000 } });
    const settings = page.getByRole("dialog", { name: "Settings" });
    const showUsage = async () => {
      await page.getByRole("button", { name: "Settings", exact: true }).click();
      await settings.getByRole("tab", { name: "Usage" }).click();
    };

    await openAs(page, server.url, team.admin);
    await showUsage();
    await expect(settings).toContainText("No usage in this period");
    await settings.getByRole("button", { name: "Add budget" }).click();
    await page.getByLabel("Applies to").selectOption({ label: "Each person" });
    await page.getByLabel("USD per month").fill("0.5");
    await page.keyboard.press("Enter");
    await expect(settings.getByRole("article", { name: "Each person" })).toContainText("$0.00 of $0.50");

    await openAs(page, server.url, member);
    await sendMessage(page, "first question");
    await expect(conversation(page)).toContainText("An answer.");
    await sendMessage(page, "second question");
    await expect(conversation(page)).toContainText("The sender's monthly budget of $0.50 is spent.");
    await conversation(page).getByRole("button", { name: "Usage" }).click();
    await expect(settings.getByRole("article", { name: "You" })).toContainText("Spent");
    await expect(settings.getByRole("figure", { name: "By model" })).toContainText("claude-sonnet-4-5$0.60");
    await expect(settings.getByRole("figure", { name: "By person" })).toHaveCount(0);

    await settings.getByRole("tab", { name: "Your keys" }).click();
    const anthropic = settings.getByRole("article", { name: "Anthropic" });
    await anthropic.getByRole("button", { name: "Add key" }).click();
    await page.getByLabel("API key").fill(OWN_KEY);
    await page.keyboard.press("Enter");
    await expect(anthropic.getByText("Your key", { exact: true })).toBeVisible();
    await page.keyboard.press("Escape");
    await sendMessage(page, "third question");
    await expect(conversation(page).getByText("An answer.")).toHaveCount(2);
    expect(model.requests().at(-1).headers["x-api-key"]).toBe(OWN_KEY);

    await openAs(page, server.url, team.admin);
    await showUsage();
    await expect(settings.getByRole("figure", { name: "By person" })).toContainText("Member$1.20");
    await expect(settings).toContainText("$0.60 on own keys");
    await expectAccessible(page);
  } finally {
    team.disconnectAll();
    await server.dispose();
  }
});
