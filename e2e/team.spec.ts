import { PASSWORD } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { freePort } from "@/test/support/proxy";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function openSettings(page, name) {
  await button(page, "Settings").click();
  await page.getByRole("tab", { name, exact: true }).click();
}

test("a team on plain HTTP under a sub-path: first admin, invitation, roles, keys and links", async ({
  page,
  browser,
  model,
}) => {
  const port = await freePort();
  const base = `http://ide.test:${port}/tools/ide/`;
  const args = ["--team", "--base-url", base];
  const server = await startServer({ port, args, env: model.env, files: { "a.txt": "one\n" } });
  const contexts = [];
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  async function visit(url, options = {}) {
    contexts.push(await browser.newContext(options));
    const other = await contexts.at(-1).newPage();
    other.on("pageerror", (error) => errors.push(error.message));
    await other.goto(url);
    return other;
  }
  try {
    await page.goto(server.link);
    await page.getByLabel("Your name").fill("First Admin");
    await page.getByLabel("Email").fill("admin@example.test");
    await page.getByLabel("Password").fill(PASSWORD);
    await expectAccessible(page);
    await button(page, "Create account").click();
    await sendMessage(page, "hello");
    await expect(conversation(page)).toContainText("Noted.");
    const sessionUrl = page.url();

    await openSettings(page, "Account");
    await button(page, "New key").click();
    await page.getByLabel("Name", { exact: true }).fill("Nightly");
    await button(page, "Create key").click();
    await expect(page.getByRole("textbox", { name: "Your new API key" })).toHaveValue(/^wh_/);
    await button(page, "Done").click();
    await expect(page.getByRole("list", { name: "API keys" })).toContainText("Nightly");

    await page.getByRole("tab", { name: "People" }).click();
    await button(page, "Invite").click();
    await page.getByLabel("Email").fill("second@example.test");
    await page.getByLabel("Role in").selectOption("No access");
    await button(page, "Create link").click();
    const invitation = await page.getByRole("textbox", { name: "Invitation link" }).inputValue();
    await button(page, "Done").click();
    await button(page, "Close").click();

    const second = await visit(invitation, { colorScheme: "dark" });
    await second.getByLabel("Your name").fill("Second Person");
    await second.getByLabel("Password").fill(PASSWORD);
    await button(second, "Create account").click();
    await expect(second.getByRole("heading", { name: "You have no workspace yet" })).toBeVisible();
    await button(second, "Sign out").click();

    await button(page, "Share").click();
    const links = page.getByRole("textbox", { name: "Share link" });
    await button(page, "Create link").click();
    const watchLink = await links.inputValue();
    expect(watchLink).toContain(`${sessionUrl}?share=`);
    await button(page, "Copy").click();
    await expect(button(page, "Copied")).toBeVisible();
    await page.getByRole("radio", { name: /Take part.*running code in this workspace/ }).check();
    await button(page, "Create link").click();
    await expect(links).toHaveCount(2);
    await expectAccessible(page);

    const guest = await visit(watchLink, { viewport: { width: 390, height: 760 } });
    await expect(conversation(guest)).toContainText("First Admin");
    await expect(guest.getByRole("textbox")).toHaveCount(0);

    await second.goto(await links.first().inputValue());
    await second.getByLabel("Email").fill("second@example.test");
    await second.getByLabel("Password").fill("not the password");
    await button(second, "Sign in").click();
    await expect(second.getByText("The email address or the password is wrong.")).toBeVisible();
    await second.getByLabel("Password").fill(PASSWORD);
    await button(second, "Sign in").click();
    model.reply("make a file", { tools: [{ name: "write_file", input: { path: "b.txt", content: "x" } }] }, "Made it.");
    await sendMessage(second, "make a file");
    await expect(guest.getByRole("region", { name: "Permission request" })).toBeVisible();
    await expect(button(guest, "Allow")).toHaveCount(0);
    await button(second, "Allow").click();
    await expect(conversation(guest)).toContainText("Allowed by Second Person");
    await expect(conversation(guest)).toContainText("Made it.");
    await expectAccessible(guest);

    await button(page, "Revoke").last().click();
    await expect(guest.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
    await button(page, "Close").click();

    await openSettings(page, "Members");
    await page.getByLabel("Role of Second Person").selectOption("Can view");
    await expect(page.getByLabel("Role of Second Person")).toHaveValue("viewer");
    await second.goto(sessionUrl);
    await expect(second.getByText("You can watch, but not send messages")).toBeVisible();
    await expect(button(second, "New File")).toHaveCount(0);
    await expect(conversation(second)).toContainText("Made it.");
    await second.getByRole("treeitem", { name: "a.txt" }).click();
    await second.locator(".monaco-editor .view-lines").click();
    await second.keyboard.type("x");
    await expect(second.getByText(/read-only/i).first()).toBeVisible();
    await second.keyboard.press("Control+j");
    await expect(second.getByText("No terminal is open")).toBeVisible();
    await openSettings(second, "Members");
    await expect(second.getByRole("tab", { name: /People|Models|Agents|Audit/ })).toHaveCount(0);

    await page.getByLabel("Role of Second Person").selectOption("Can edit");
    await expect(second.getByRole("textbox", { name: "Message", exact: true })).toBeVisible();
    expect(errors).toEqual([]);
  } finally {
    for (const context of contexts) await context.close();
    await server.dispose();
  }
});
