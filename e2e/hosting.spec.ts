import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { startNginx } from "@/test/support/nginx";
import { foundTeam, PASSWORD } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { freePort } from "@/test/support/proxy";
import { expectText, openInTree, typeAfter } from "./editor-helpers";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

test.use({ ignoreHTTPSErrors: true });

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const composer = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });

const cleanUp = [];
test.afterEach(async ({ page }) => {
  await page.close();
  for (const step of cleanUp.splice(0).reverse()) await step();
});

async function startTeamServer(port: number, baseUrl: string, env) {
  const files = { "a.txt": "alpha", "b.txt": "beta" };
  const server = await startServer({ port, files, env, args: ["--team", "--base-url", baseUrl] });
  server.disconnect();
  const team = await foundTeam(server.url);
  cleanUp.push(server.dispose, team.disconnectAll);
  return { ...server, ...team };
}

async function signIn(page: Page, url: string, email: string) {
  await page.goto(url);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(composer(page)).toBeVisible();
}

/** What the clipboard holds, read the way that works without a secure context too. */
async function pasted(page: Page) {
  await composer(page).press("Control+v");
  await expect(composer(page)).not.toBeEmpty();
  const text = await composer(page).inputValue();
  await composer(page).fill("");
  return text;
}

async function copyWatchLink(page: Page) {
  await button(page, "Share").click();
  await button(page, "Create link").click();
  await page.getByRole("dialog").getByRole("button", { name: /^Copy/ }).click();
  await page.keyboard.press("Escape");
  return pasted(page);
}

async function upload(page: Page, name: string, buffer: Buffer) {
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Upload Files").click();
  await (await choosing).setFiles({ name, mimeType: "application/octet-stream", buffer });
  await expect(page.getByRole("treeitem", { name })).toBeVisible();
}

test("three browsers share a session through nginx, with TLS under a sub-path", async ({ page, browser, model }) => {
  const port = await freePort();
  const nginx = await startNginx(port);
  cleanUp.push(nginx.stop);
  const server = await startTeamServer(port, nginx.url, model.env);
  const { email } = await server.join("editor", "Editor");
  const [editor, guest] = [
    await browser.newPage({ ignoreHTTPSErrors: true }),
    await browser.newPage({ ignoreHTTPSErrors: true }),
  ];
  cleanUp.push(
    () => editor.close(),
    () => guest.close(),
  );
  const errors = [];
  for (const each of [page, editor, guest]) each.on("pageerror", (error) => errors.push(error.message));

  await signIn(page, nginx.url.slice(0, -1), server.admin.email);
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
  await sendMessage(page, "hello");
  await expect(conversation(page)).toContainText("Noted.");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Copy link" }).click();
  const sessionLink = await pasted(page);
  expect(sessionLink).toContain(`${nginx.url}s/`);
  const watchLink = await copyWatchLink(page);
  expect(watchLink).toContain(`${sessionLink}?share=`);

  await signIn(editor, sessionLink, email);
  await guest.goto(watchLink);
  await expect(page.getByRole("img", { name: "Watching this session: Editor, Guest" })).toBeVisible();

  await test.step("one types, all watch the reply arrive, and another approves", async () => {
    const hold = model.hold();
    model.reply(
      "make it",
      { text: "On it.", hold, tools: [{ name: "bash", input: { command: "touch made" } }] },
      "Made.",
    );
    await composer(editor).fill("make it");
    await expect(guest.getByText("Editor is typing…")).toBeVisible();
    await composer(editor).press("Enter");
    for (const each of [page, editor, guest]) await expect(conversation(each)).toContainText("On it.");
    await expect(guest.getByText("is typing…")).toBeHidden();
    hold.release();
    await page
      .getByRole("button", { name: /^Allow/ })
      .first()
      .click();
    await expect(conversation(guest)).toContainText("Made.");
  });

  await test.step("following a teammate through files and sessions", async () => {
    await openInTree(editor, "a.txt");
    await button(page, "Here now: Editor, Guest").click();
    await expect(page.getByRole("menuitemradio", { name: /Editor/ })).toContainText("a.txt");
    await page.getByRole("menuitemradio", { name: /Editor/ }).click();
    await expectText(page, "alpha");
    await openInTree(editor, "b.txt");
    await typeAfter(editor, "beta", " two");
    await editor.keyboard.press("Control+s");
    await expectText(page, "beta two");
    await expect.poll(() => server.read("b.txt")).toBe("beta two");
    await button(editor, "New session").first().click();
    await expect(page).toHaveURL(nginx.url);
    await expect(button(page, "Following Editor")).toBeVisible();
    await openInTree(page, "a.txt");
    await expect(button(page, "Following Editor")).toBeHidden();
  });

  await test.step("a shared terminal, and an upload above nginx's own limit", async () => {
    for (const each of [editor, page]) {
      await each.keyboard.press("Control+Backquote");
      await expect(each.locator(".xterm-rows")).toContainText("sandbox@");
    }
    await editor.locator(".xterm").click();
    await editor.keyboard.type("echo $((6*7))done\n");
    await expect(page.locator(".xterm-rows")).toContainText("42done");
    await expect(page.getByRole("img", { name: "In this terminal: Editor" })).toBeVisible();
    const bytes = Buffer.alloc(3_000_000, 7);
    await upload(editor, "large.bin", bytes);
    await expect.poll(() => server.readBytes("large.bin").equals(bytes)).toBe(true);
  });

  await test.step("the admin finds it in the audit log", async () => {
    await button(page, "Settings").click();
    await page.getByRole("tab", { name: "Audit log" }).click();
    const rows = page.getByRole("list", { name: "Audit log" }).getByRole("listitem");
    await expect(rows.filter({ hasText: "share.created" })).toContainText("Admin");
    await expectAccessible(page);
    await page.getByRole("searchbox", { name: "Search the audit log" }).fill("touch made");
    await expect(rows).toHaveText([/Admin.*permission\.allowed/, /Editor.*agent\.command/]);
    const downloading = page.waitForEvent("download");
    await button(page, "Export").click();
    await page.getByRole("menuitem", { name: "CSV" }).click();
    expect(readFileSync(await (await downloading).path(), "utf8").match(/"touch made"/g)).toHaveLength(2);
  });

  const log = nginx.accessLog();
  const paths = [...log.matchAll(/"[A-Z]+ (\S+)"/g)].map(([, path]) => path);
  expect(paths).toContain("/tools/ide/monaco/monaco-worker.js");
  expect(paths.filter((path) => !path.startsWith("/tools/ide"))).toEqual([]);
  expect(log).not.toContain(new URL(watchLink).searchParams.get("share"));
  expect(errors).toEqual([]);
});

test("a team works over plain HTTP, by name", async ({ page, model }) => {
  const port = await freePort();
  const url = `http://ide.test:${port}/`;
  const server = await startTeamServer(port, url, model.env);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await signIn(page, url, server.admin.email);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await sendMessage(page, "hello");
  await expect(conversation(page)).toContainText("Noted.");
  expect(await copyWatchLink(page)).toContain(`${page.url()}?share=`);
  await upload(page, "up.txt", Buffer.from("up"));
  await openInTree(page, "up.txt");
  await typeAfter(page, "up", "loaded");
  await page.keyboard.press("Control+s");
  await expect.poll(() => server.read("up.txt")).toBe("uploaded");
  expect(errors).toEqual([]);
});
