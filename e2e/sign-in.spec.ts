import { once } from "node:events";
import { createServer } from "node:http";
import { conversation, expect, sendMessage, test } from "./fixtures";

test("what a dev server on the same host receives does not let it in", async ({ page, ide, model }) => {
  const server = await ide.start({ plainHttp: true });
  await expect(page).toHaveURL(server.publicUrl);

  const dev = createServer(({ headers }, response) => response.end(headers.cookie));
  await once(dev.listen(0, "127.0.0.1"), "listening");
  const cookie = await (await page.goto(`http://ide.test:${dev.address().port}/`)).text();
  dev.close().closeAllConnections();
  expect([cookie, await page.evaluate(() => localStorage.length)]).toEqual([expect.stringContaining("wheelhouse_"), 0]);
  expect((await fetch(`${server.url}api/projects`, { headers: { cookie } })).status).toBe(401);

  await test.step("the browser is still signed in, and a copy that fails is not called a success", async () => {
    await page.goto(server.publicUrl);
    model.reply("hello", "```\nthe code\n```");
    await sendMessage(page, "hello");
    await page.evaluate(() => Object.assign(document, { execCommand: () => false }));
    const offered = [];
    page.on("dialog", (dialog) => offered.push(dialog.defaultValue()) && dialog.dismiss());
    await conversation(page).getByRole("button", { name: "Copy code" }).click();
    await expect.poll(() => offered).toEqual(["the code"]);
    await expect(page.getByRole("button", { name: "Copied", includeHidden: true })).toHaveCount(0);
  });

  await test.step("one that has lost its storage signs in again", async () => {
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await page.getByRole("link", { name: /You are signed out/ }).click();
    await page.getByLabel("Token").fill(server.token);
    await page.getByRole("button", { name: "Sign in" }).click();
    await expect(conversation(page)).toContainText("the code");
  });
});
