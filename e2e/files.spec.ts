import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, expectAccessible, test } from "./fixtures";

const treeOf = (page) => page.getByRole("tree", { name: "Files" });
const rowIn = (page) => (name) => treeOf(page).getByRole("treeitem", { name, exact: true });

test("the tree is live, and works by keyboard alone", async ({ ide, page }) => {
  const server = await ide.start({ git: true, files: { "src/main.ts": "main\n", "src/util.ts": "", "README.md": "" } });
  const [tree, row, { keyboard }] = [treeOf(page), rowIn(page), page];
  const exists = (path) => existsSync(join(server.folder, path));
  const press = async (...keys) => {
    for (const key of keys) await keyboard.press(key);
  };
  await expect(tree.getByRole("treeitem")).toHaveText(["src", "README.md"]);

  await press("ControlOrMeta+Shift+E");
  await expect(tree).toBeFocused();
  await press("ArrowDown", "ArrowRight");
  server.write("src/报告.txt", "new");
  await expect(row("报告.txt")).toHaveAttribute("title", "src/报告.txt · Untracked");
  await expectAccessible(page);

  await test.step("rename, where Enter may belong to an input method", async () => {
    await press("u", "F2");
    const box = tree.getByRole("textbox", { name: "Name" });
    await expect(box).toBeFocused();
    await keyboard.insertText("你好");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await expect(box).toHaveValue("你好.ts");
    await box.fill("main.ts");
    await press("Enter");
    await expect(tree.getByRole("alert")).toHaveText('"src/main.ts" already exists.');
    expect([exists("src/util.ts"), exists("src/你好.ts")]).toEqual([true, false]);
    await box.fill("-it's.ts");
    await press("Enter");
    await expect(row("-it's.ts")).toHaveAttribute("aria-selected", "true");
    await expect(tree).toBeFocused();
  });

  await test.step("delete two, and take it back", async () => {
    await press("Shift+ArrowDown", "Delete");
    await expect(page.getByText("Deleted 2 items")).toBeVisible();
    expect([exists("src/-it's.ts"), exists("src/main.ts")]).toEqual([false, false]);
    await press("ControlOrMeta+Z");
    await expect(row("main.ts")).toHaveAttribute("aria-selected", "true");
    expect(server.read("src/main.ts")).toBe("main\n");
  });

  await test.step("move by cut and paste, then add to the chat from the menu", async () => {
    await press("End", "ControlOrMeta+X", "Home", "ControlOrMeta+V");
    await expect(row("README.md")).toHaveAttribute("aria-level", "2");
    await press("ContextMenu");
    await page.getByRole("menuitem", { name: "Add to Chat" }).press("Enter");
    await expect(page.getByRole("button", { name: /Remove.*README\.md/ })).toBeVisible();
  });

  await page.reload();
  await expect(row("main.ts")).toBeVisible();
});

test("files are created, dragged, uploaded, downloaded and recovered, on plain HTTP", async ({ ide, page }) => {
  const markup = "<script>document.title = 'ran'</script>";
  const files = {
    "docs/page.html": markup,
    "docs/art.svg": `<svg xmlns="http://www.w3.org/2000/svg"><script>window.ran = true</script></svg>`,
  };
  const server = await ide.start({ plainHttp: true, files });
  const [tree, row] = [treeOf(page), rowIn(page)];
  const box = tree.getByRole("textbox", { name: "Name" });

  await page.getByRole("complementary").getByRole("button", { name: "New File" }).click();
  await box.fill("lib/new.ts");
  await box.press("Enter");
  await expect(page.getByRole("tab", { name: /new\.ts/ })).toBeVisible();
  await row("new.ts").dragTo(row("docs"));
  await expect(row("page.html")).toBeVisible();
  expect(server.read("docs/new.ts")).toBe("");

  const bytes = Buffer.from([0, 255, 13, 10, 0xe9]);
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Upload Files" }).click();
  await (await choosing).setFiles({ name: "résumé.pdf", mimeType: "application/pdf", buffer: bytes });
  await expect(row("résumé.pdf")).toBeVisible();
  const drop = async (text) => {
    const dataTransfer = await page.evaluateHandle((content) => {
      const data = new DataTransfer();
      data.items.add(new File([content], "회의 메모.txt"));
      return data;
    }, text);
    await row("lib").dispatchEvent("drop", { dataTransfer });
  };
  await drop("first");
  await expect(row("회의 메모.txt")).toBeVisible();
  await drop("메모");
  await page.getByRole("dialog").getByRole("button", { name: "Replace" }).click();
  await expect.poll(() => server.read("lib/회의 메모.txt")).toBe("메모");

  await test.step("a folder dropped from the desktop keeps its shape", async () => {
    mkdirSync(join(server.home, "photos/2026"), { recursive: true });
    writeFileSync(join(server.home, "photos/2026/a.txt"), "nested");
    const { x, y } = await row("docs").boundingBox();
    const data = { items: [], files: [join(server.home, "photos")], dragOperationsMask: 1 };
    const browser = await page.context().newCDPSession(page);
    await expect(page.getByRole("dialog")).toBeHidden();
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await browser.send("Input.dispatchDragEvent", { type, x: x + 60, y: y + 10, data });
    }
    await expect(row("photos")).toHaveAttribute("aria-selected", "true");
    expect(server.read("docs/photos/2026/a.txt")).toBe("nested");
  });

  await page.reload();
  const choose = async (name, action) => {
    await row(name).click({ button: "right" });
    await page.getByRole("menuitem", { name: action, exact: true }).click();
  };
  for (const [name, content] of [
    ["résumé.pdf", bytes],
    ["회의 메모.txt", Buffer.from("메모")],
  ] as const) {
    const [download] = await Promise.all([page.waitForEvent("download"), choose(name, "Download")]);
    expect([download.suggestedFilename(), readFileSync(await download.path())]).toEqual([name, content]);
  }

  await choose("회의 메모.txt", "Copy Relative Path");
  await expect(page.getByText("Path copied")).toBeVisible();
  const message = page.getByRole("textbox", { name: "Message", exact: true });
  await message.press("ControlOrMeta+V");
  await expect(message).toHaveValue("lib/회의 메모.txt");

  await choose("lib", "Delete");
  await expect(row("lib")).toBeHidden();
  await page.getByRole("button", { name: "More File Actions" }).click();
  await page.getByRole("menuitem", { name: "Recently Deleted" }).click();
  await page.getByRole("button", { name: "Restore lib" }).click();
  await expect(page.getByText("Nothing has been deleted")).toBeVisible();
  expect(server.read("lib/회의 메모.txt")).toBe("메모");

  const key = await page.evaluate(() => localStorage.getItem("pageKey./"));
  const raw = `${server.publicUrl}api/workspaces/${server.workspaceId}/raw?page_key=${key}&path=docs/`;
  await page.goto(`${raw}page.html`);
  await expect(page.locator("body")).toHaveText(markup);
  await page.goto(`${raw}art.svg`);
  expect(await page.evaluate(() => [document.documentElement.tagName, window.ran, window.origin])).toEqual([
    "svg",
    undefined,
    "null",
  ]);
});

test("20,000 entries in a folder, with no watchers left", async ({ ide, page }) => {
  const refuse =
    'import fs from "node:fs"; fs.watch = () => { throw Object.assign(new Error(), { code: "ENOSPC" }); };';
  const many = Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [`many/file-${index}.txt`, ""]));
  const server = await ide.start({
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(refuse)}` },
    files: { ...many, "a.txt": "before" },
  });
  const [tree, row] = [treeOf(page), rowIn(page)];

  await test.step("the workspace opens with a notice, and an open file still follows the disk", async () => {
    await expect(page.getByText("run out of file watchers (ENOSPC)")).toBeVisible();
    await row("a.txt").click();
    await expect(page.locator(".view-lines")).toHaveText("before");
    server.write("a.txt", "after");
    await expect(page.locator(".view-lines")).toHaveText("after");
  });

  await test.step("the tree reveals the open file, and draws only what is in sight", async () => {
    await page.keyboard.press("ControlOrMeta+P");
    await page.keyboard.type("file-12345");
    await page.getByRole("option", { name: /file-12345\.txt/ }).click();
    await expect(row("file-12345.txt")).toBeInViewport();
    await expect(row("file-12345.txt")).toHaveAttribute("aria-setsize", "20000");
    await tree.press("End");
    await expect(row("file-19999.txt")).toBeInViewport();
    expect(await tree.getByRole("treeitem").count()).toBeLessThan(100);
  });
});
