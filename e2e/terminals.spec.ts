import { existsSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@/test/support/proxy";
import { packageRoot } from "@/test/support/workspace";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const screenOf = (page) => page.locator(".xterm-rows");

async function run(page, command) {
  await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  await page.keyboard.insertText(command);
  await page.keyboard.press("Enter");
}

/** Clicks some text on the screen, once it has become a link. */
async function followLink(page, text) {
  await expect(async () => {
    const box = await screenOf(page).getByText(text).last().boundingBox();
    await page.mouse.move(box.x, box.y - box.height);
    await page.mouse.move(box.x + 4, box.y + box.height / 2);
    await expect(page.locator(".xterm-cursor-pointer")).toBeVisible({ timeout: 1000 });
  }).toPass();
  await page.mouse.down();
  await page.mouse.up();
}

test("a terminal survives a reload and a lost connection, is shared, and leads to files and the chat", async ({
  ide,
  page,
}) => {
  const env = { NODE_ENV: "production", PORT: "1234", WHEELHOUSE_PRIVATE: "x" };
  const server = await ide.start({ proxy: true, basePath: "/tools/ide/", env, files: { "src/界.ts": "one\ntwo\n" } });
  const screen = screenOf(page);
  await page.keyboard.press("Control+Backquote");
  await run(page, 'kept=41; echo "env[$NODE_ENV$PORT$WHEELHOUSE_PRIVATE]"');
  await expect(screen).toContainText("env[]");
  await expectAccessible(page);

  await page.reload();
  await expect(screen).toContainText("env[]");
  await page.keyboard.press("Control+Backquote");
  await run(page, "echo waiting$kept; until [ -e go ]; do sleep 0.05; done; echo missed$((kept + 1)); touch went");
  await expect(screen).toContainText("waiting41");
  server.proxy.cut();
  await expect(page.getByText("Keys are not being sent")).toBeVisible();
  server.write("go", "");
  await expect.poll(() => existsSync(join(server.folder, "went"))).toBe(true);
  server.proxy.restore();
  await expect(screen).toContainText("missed42");

  await test.step("of two viewers, one answers a program's query", async () => {
    const other = await ide.secondBrowser();
    await expect(other.getByRole("tree", { name: "Files" })).toBeVisible();
    await other.keyboard.press("Control+Backquote");
    await expect(screenOf(other)).toContainText("missed42");
    await run(
      other,
      String.raw`clear; printf '\e[5n'; read -s -d n; echo asked$kept; read -r rest; echo "rest[$rest]"`,
    );
    for (const viewer of [page, other]) await expect(screenOf(viewer)).toContainText("asked41");
    await page.keyboard.press("Enter");
    await expect(screen).toContainText("rest[]");
  });

  await run(page, "clear; cd src; grep -Hn two *");
  await expect(screen).toContainText("界.ts:2:two");
  await page.getByRole("button", { name: "Add Terminal Output to Chat" }).click();
  await expect(page.getByRole("button", { name: /Remove.*Terminal: bash/ })).toBeVisible();
  await followLink(page, "界");
  await expect(page.getByRole("tab", { name: /界\.ts/ })).toBeVisible();
  await expect(page.getByText(/Ln 2/)).toBeVisible();
});

test("two flooding terminals leave the page, Ctrl+C and other people working", async ({ ide, model, page }) => {
  const server = await ide.start();
  const tabs = page.getByRole("tablist", { name: "Terminals" }).getByRole("tab");
  for (const [index, keys] of ["Control+Backquote", "Control+Shift+Backquote"].entries()) {
    await page.keyboard.press(keys);
    await expect(tabs.nth(index)).toHaveAttribute("aria-selected", "true");
    await run(page, "PS1='ready> '; while seq 1 2000000; do :; done");
    await expect(screenOf(page)).toContainText(/\d{40}/);
  }
  server.write("meanwhile.txt", "");
  await expect(page.getByRole("treeitem", { name: "meanwhile.txt" })).toBeVisible();
  expect((await server.fetch("/api/me")).ok).toBe(true);
  for (const index of [0, 1]) {
    await tabs.nth(index).click();
    await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
    await page.keyboard.press("Control+C");
    await expect(screenOf(page)).toContainText("ready>");
    await run(page, `echo stopped$((${index} + 10))`);
    await expect(screenOf(page)).toContainText(`stopped1${index}`);
  }
  await run(page, "exit");
  await expect(tabs).toHaveCount(1);
  await expect(screenOf(page)).toContainText("stopped10");
  await run(page, "exit");
  await expect(page.getByText("No terminal is open")).toBeVisible();
  await page.keyboard.press("Control+Backquote");
  await run(page, "clear; echo picked$((1 + 1)) other");
  await expect(screenOf(page)).toContainText("picked2");

  await test.step("a selection is copied by Ctrl+C, and goes to the chat by its shortcut", async () => {
    const { x, y } = await screenOf(page).boundingBox();
    await page.mouse.dblclick(x + 10, y + 8);
    await page.keyboard.press("ControlOrMeta+C");
    await page.keyboard.press("ControlOrMeta+V");
    await expect(screenOf(page)).toContainText(/picked2 other.*picked2/);
    await page.mouse.dblclick(x + 85, y + 8);
    await page.keyboard.press("ControlOrMeta+Alt+O");
    model.reply("Look", "Seen.");
    await sendMessage(page, "Look");
    await expect(conversation(page)).toContainText("Seen.");
    const sent = JSON.stringify(model.requests());
    expect(sent).toContain("Terminal: bash");
    expect(sent).not.toContain("picked2");
  });
});

test("a dev server opens in the preview, reloads hot, and cannot act as the user", async ({ ide, page }) => {
  const main = (text) => `document.querySelector("h1").textContent = "${text}"; import.meta.hot.accept();`;
  const html = '<!doctype html><h1></h1><input aria-label="Kept"><script type="module" src="/main.js"></script>';
  const server = await ide.start({ files: { "index.html": html, "main.js": main("First"), "dot.png": "" } });
  const port = await freePort();
  await test.step("a terminal that is slow to appear leaves the keyboard with quick open", async () => {
    await page.keyboard.press("Control+Backquote");
    await page.keyboard.press("ControlOrMeta+P");
    await expect(screenOf(page)).toContainText("project");
    await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
    await page.keyboard.press("Escape");
    await page.locator(".xterm").click();
  });
  await run(page, `node ${join(packageRoot, "node_modules/vite/bin/vite.js")} --port ${port}`);
  await expect(screenOf(page)).toContainText("h + enter");
  await followLink(page, "http://localhost");
  await expect(page.getByRole("textbox", { name: "Preview address" })).toHaveValue(`localhost:${port}`);
  await page.getByRole("button", { name: "Show Running Servers" }).click();
  await page.getByRole("button", { name: `localhost:${port}` }).click();

  const app = page.getByTitle("App Preview", { exact: true }).and(page.locator("iframe")).contentFrame();
  await expect(app.getByRole("heading")).toHaveText("First");
  await app.getByLabel("Kept").fill("state");
  await page.getByRole("treeitem", { name: "dot.png" }).click();
  await expect(page.getByRole("textbox", { name: "Preview address" })).toBeHidden();
  server.write("main.js", main("Second"));
  await page.getByRole("tab", { name: "App Preview" }).click();
  await expect(app.getByRole("heading")).toHaveText("Second");
  await expect(app.getByLabel("Kept")).toHaveValue("state");

  const reach = await app.locator("body").evaluate(async (_, ide) => {
    const socket = new WebSocket(`${ide.replace("http", "ws")}trpc`);
    const opened = new Promise((resolve) =>
      Object.assign(socket, { onopen: () => resolve(true), onerror: () => resolve(false) }),
    );
    const fetched = await fetch(`${ide}api/me`, { credentials: "include" }).then(Boolean, () => false);
    return { cookies: document.cookie, page: frameElement, socket: await opened, fetched };
  }, server.url);
  expect(reach).toEqual({ cookies: "", page: null, socket: false, fetched: false });
});
