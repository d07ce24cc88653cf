import { startPostgres } from "@/test/support/postgres";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

test("while PostgreSQL is away the page says so, and the conversation goes on afterwards", async ({
  page,
  ide,
  model,
}) => {
  const postgres = await startPostgres();
  await ide.start({ env: { DATABASE_URL: postgres.url } });
  const hold = model.hold();
  model.reply("first question", { text: "Before.", hold, rest: " After." });
  model.reply("second question", "Second answer.");
  await sendMessage(page, "first question");
  await expect(conversation(page)).toContainText("Before.");

  await postgres.kill();
  const banner = page.getByRole("status").filter({ hasText: "cannot reach its database" });
  await expect(banner).toBeVisible();
  hold.release();
  await sendMessage(page, "second question");
  await expectAccessible(page);

  await postgres.start();
  await expect(banner).toBeHidden();
  await expect(conversation(page)).toContainText("Second answer.");
  await page.reload();
  await expect(conversation(page)).toContainText("Before. After.");
  await expect(conversation(page).getByText("second question")).toHaveCount(1);
  await postgres.stop();
});
