import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./fixtures";

const activeTab = (page: Page) =>
  page.getByRole("tablist", { name: "Open files" }).getByRole("tab", { selected: true });
const editorText = (page: Page) => page.locator(".monaco-editor .view-lines");

async function quickOpen(page: Page, text: string) {
  await page.keyboard.press("ControlOrMeta+p");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

test("quick open and the command palette work from the keyboard", async ({ page, ide }) => {
  const server = await ide.start({ files: { "src/user-controller.ts": "a\nb\ncd\n", "-my docs/报告.md": "report" } });

  await quickOpen(page, "usrctl:3:2");
  await expect(activeTab(page)).toHaveText(/user-controller.ts/);
  await expect(page.locator(".monaco-editor.focused")).toBeVisible();
  await page.keyboard.type("X");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => server.read("src/user-controller.ts")).toBe("a\nb\ncXd\n");

  await quickOpen(page, "报告");
  await expect(activeTab(page)).toHaveText(/报告.md/);
  await page.keyboard.press("ControlOrMeta+p");
  await expect(page.getByRole("option")).toHaveText(["user-controller.ts src recent", "报告.md -my docs recent"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(activeTab(page)).toHaveText(/user-controller.ts/);

  await quickOpen(page, "zzz");
  await expect(page.getByText("No matching files")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.locator(".monaco-editor.focused")).toBeVisible();

  await page.keyboard.press("F1");
  await expect(page.getByRole("option", { name: /^Search in Files/ })).toContainText(/Ctrl\+Shift\+F|⌘⇧F/);
  await page.keyboard.type("dark theme");
  await page.keyboard.press("Enter");
  await expect(page.locator("html")).toHaveClass(/dark/);
  await page.keyboard.press("ControlOrMeta+Shift+p");
  await expect(page.getByRole("option").first()).toHaveText("Toggle Dark Theme");
  await page.keyboard.type("write a mess");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "Message", exact: true })).toBeFocused();
});

test("quick open fetches the highlighted file early, keeps it current, and holds the focus", async ({ page, ide }) => {
  let received = "";
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      received += payload;
    }),
  );
  const server = await ide.start({ files: { "early.txt": "as-first-written" } });
  await page.keyboard.press("ControlOrMeta+p");
  await page.keyboard.type("early");
  await expect.poll(() => received).toContain("as-first-written");
  await expect(activeTab(page)).toHaveCount(0);
  server.write("early.txt", "rewritten");
  await page.keyboard.press("Enter");
  await expect(editorText(page)).toHaveText("rewritten");

  const box = page.getByRole("combobox", { name: "File name" });
  await page.keyboard.press("ControlOrMeta+p");
  await expect(page.getByRole("listbox", { name: "Files" })).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(box).toBeFocused();
  const settings = await page.getByRole("button", { name: "Settings", exact: true }).boundingBox();
  await page.mouse.click(settings.x + 5, settings.y + 5);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.locator(".monaco-editor.focused")).toBeVisible();
});

test("search previews a replacement, and replaces exactly what it shows", async ({ page, ide }) => {
  const files = {
    "a.txt": "\ufeffget(1)\r\nget(2)\r\nget(3)\r\n",
    "b.txt": "title\nget(4)\n",
    "c.txt": "get(5)\n",
    "many/rows.txt": "Getter\n".repeat(3000),
  };
  const server = await ide.start({ files });
  const tree = page.getByRole("tree", { name: "Search results" });
  const rows = tree.getByRole("treeitem");
  const box = page.getByRole("textbox", { name: "Search", exact: true });

  await quickOpen(page, "b.txt");
  await expect(page.locator(".monaco-editor.focused")).toBeVisible();
  await page.keyboard.insertText("unsaved\n");
  await expect(activeTab(page)).toHaveAccessibleName(/unsaved/);

  await page.keyboard.press("ControlOrMeta+Shift+f");
  await expect(box).toBeFocused();
  await box.fill("get");
  await expect(page.getByText("3,005 results in 4 files")).toBeVisible();
  expect(await rows.count()).toBeLessThan(100);
  await page.getByRole("button", { name: "Match whole word" }).click();
  await expect(page.getByText("5 results in 3 files", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Match whole word" }).click();
  await page.getByRole("button", { name: "Filter files" }).click();
  await page.getByRole("textbox", { name: "Files to exclude" }).fill("many, c.*");
  await expect(page.getByText("4 results in 2 files")).toBeVisible();
  await page.getByRole("button", { name: "Filter files" }).click();

  await box.fill("get(");
  await page.getByRole("button", { name: "Use regular expression" }).click();
  await expect(page.getByText("Invalid regular expression: unclosed group")).toBeVisible();
  await box.fill(String.raw`get\((\d)\)`);
  await page.getByRole("button", { name: "Toggle replace" }).click();
  await page.getByRole("textbox", { name: "Replace", exact: true }).fill("at[$1]");
  await expect(tree.locator("ins")).toHaveText(["at[1]", "at[2]", "at[3]", "at[4]", "at[5]"]);
  await expectAccessible(page);

  const replaceAll = page.getByRole("button", { name: "Replace all" });
  await expect(replaceAll).toBeEnabled();
  for (const key of ["ArrowDown", "ArrowDown", "Delete", "ControlOrMeta+Shift+1"]) await page.keyboard.press(key);
  await expect(tree.locator("ins")).toHaveText(["at[3]", "at[4]", "at[5]"]);
  expect(server.read("a.txt")).toBe("\ufeffget(1)\r\nat[2]\r\nget(3)\r\n");

  server.write("c.txt", "forget(5)\n");
  await replaceAll.click();
  await page
    .getByRole("dialog", { name: "Replace 3 results in 3 files?" })
    .getByRole("button", { name: "Replace" })
    .click();
  await expect(page.getByText("c.txt: Line 1 is not what the search showed.")).toBeVisible();
  await expect(editorText(page)).toContainText("at[4]");
  await expect(editorText(page)).toContainText("unsaved");
  expect(["a.txt", "b.txt", "c.txt"].map(server.read)).toEqual([
    "\ufeffget(1)\r\nat[2]\r\nat[3]\r\n",
    files["b.txt"],
    "forget(5)\n",
  ]);

  await expect(rows).toHaveCount(2);
  await page.getByRole("button", { name: "Undo the last replace" }).click();
  await expect(tree.locator("ins")).toHaveText(["at[3]", "at[4]", "at[5]"]);
  expect(server.read("a.txt")).toBe("\ufeffget(1)\r\nat[2]\r\nget(3)\r\n");
  await box.press("ArrowDown");
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await expect(activeTab(page)).toHaveText(/c.txt/);
});
