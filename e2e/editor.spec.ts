import { editorGroup, expectText, openInTree, shownLines, tab, typeAfter } from "./editor-helpers";
import { expect, expectAccessible, test } from "./fixtures";

const LONG = Array.from({ length: 300 }, (_, index) => `line ${index + 1}\n`).join("");
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

test("tabs, splits, positions and the git gutter", async ({ page, ide }) => {
  const server = await ide.start({
    git: true,
    files: { "a.txt": "one\ntwo\nthree\nfour\n", "long.txt": LONG, "src/-b 名.txt": "bee\n" },
  });
  const status = page.getByRole("contentinfo");
  const tabs = (group) => editorGroup(page, group).getByRole("tab");
  await expect(page.getByRole("button", { name: /Go to File/ })).toBeVisible();
  await openInTree(page, "a.txt");
  await typeAfter(page, "one", "!");
  await typeAfter(page, "four", "\nfive");
  await typeAfter(page, "three", "");
  await page.keyboard.press("ControlOrMeta+Shift+k");
  for (const mark of ["modified", "added", "deleted"]) await expect(page.locator(`.git-${mark}`)).toHaveCount(1);
  await page.keyboard.press("Control+Shift+g");
  await page.getByRole("textbox", { name: "Commit message" }).fill("Change");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.getByRole("dialog", { name: "Commit without the unsaved changes?" }).getByText("Cancel").click();
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await typeAfter(page, "four", "");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(tab(page, "a.txt")).toBeVisible();
  server.git("commit", "-am", "Change");
  await expect(page.locator(".git-modified")).toHaveCount(0);

  await test.step("edits at several cursors reach the disk exactly, and are undone and redone", async () => {
    const before = server.read("a.txt");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.press("Alt+Shift+i");
    await page.keyboard.insertText("界🙂");
    await page.keyboard.press("ControlOrMeta+z");
    await expectText(page, before);
    await page.keyboard.press("ControlOrMeta+Shift+z");
    await page.keyboard.press("ControlOrMeta+s");
    await expect.poll(() => server.read("a.txt")).toBe(before.replaceAll("\n", "界🙂\n"));
    await page.keyboard.press("ControlOrMeta+z");
    await page.keyboard.press("ControlOrMeta+s");
    await expect.poll(() => server.read("a.txt")).toBe(before);
  });

  await test.step("a write above the cursor moves neither it nor the view", async () => {
    await openInTree(page, "long.txt");
    await typeAfter(page, "line 20", "");
    await page.keyboard.press("Control+g");
    await page.keyboard.type("200:4\n");
    await expect(editorGroup(page)).toContainText("line 200");
    const before = await shownLines(editorGroup(page));
    server.write("long.txt", `new\nlines\n${LONG}`);
    await expect(status).toContainText("Ln 202, Col 4");
    await expect.poll(() => shownLines(editorGroup(page))).toEqual(before);
  });

  await test.step("a selection goes to the chat", async () => {
    await page.keyboard.press("Shift+ArrowDown");
    await page.keyboard.press("ControlOrMeta+i");
    await expect(page.getByText("long.txt:202-203")).toBeVisible();
    await editorGroup(page)
      .locator(".view-line", { hasText: "line 200" })
      .getByText("line 200")
      .click({ button: "right", position: { x: 45, y: 8 } });
    await expect(page.getByRole("menuitem", { name: "Add to Chat" })).toBeVisible();
    await expect(page.locator(".monaco-menu-container .monaco-scrollable-element")).toHaveCSS(
      "background-color",
      "rgb(255, 255, 255)",
    );
    await page.keyboard.press("Escape");
  });

  await test.step("the layout comes back after a reload", async () => {
    await editorGroup(page).getByRole("button", { name: "long.txt" }).click();
    await page.getByRole("menuitem", { name: "src" }).click();
    await page.getByRole("menuitem", { name: "-b 名.txt" }).click();
    await expectText(page, "bee\n");
    await tab(page, "-b 名.txt").dragTo(tab(page, "a.txt"), { targetPosition: { x: 4, y: 10 } });
    await tab(page, "a.txt").click();
    await page.keyboard.press("ControlOrMeta+Backslash");
    await typeAfter(page, "two", " split", 2);
    await expectText(page, "one!\ntwo split\nfour\nfive\n", 1);
    await page.keyboard.press("ControlOrMeta+s");
    await tab(page, "long.txt").click();
    await expect(tabs(2)).toHaveAccessibleName("a.txt");
    await page.reload();
    await expect(tabs(1)).toHaveText(["-b 名.txt", "a.txt", "long.txt"]);
    await expect(status).toContainText("Ln 203, Col 4");
    await expect(editorGroup(page)).toContainText("line 200");
    await expectText(page, "one!\ntwo split\nfour\nfive\n", 2);
  });

  await test.step("a tab follows its file, and closing it can drop the typing", async () => {
    await typeAfter(page, "five", " dropped", 2);
    await server.api.files.move.mutate({ workspaceId: server.workspaceId, from: "a.txt", to: "moved.txt" });
    await expect(tabs(2)).toHaveAccessibleName("moved.txt, unsaved");
    await expectText(page, "one!\ntwo split\nfour\nfive dropped\n", 2);
    await tabs(2).click({ button: "middle" });
    await expect(editorGroup(page, 2)).toBeHidden();
    await tab(page, "long.txt").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Close Others" }).click();
    await page.getByRole("button", { name: "Don't save" }).click();
    await expect(tabs(1)).toHaveText(["long.txt"]);
    await page.keyboard.press("Alt+Shift+t");
    await expectText(page, "one!\ntwo split\nfour\nfive\n");
  });
});

test("files that are not plain UTF-8 text", async ({ page, ide }) => {
  const server = await ide.start({
    files: {
      "README.md": "# Title\n\n![dot](dot.png)\n\n<script>window.ran = true</script>\n",
      "dot.png": PNG,
      "shape.svg":
        '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>parent.ran = true</script></svg>',
      "paper.pdf":
        "%PDF-1.1\n1 0 obj<</Pages 2 0 R>>endobj 2 0 obj<</Kids[3 0 R]/Count 1>>endobj 3 0 obj<</Parent 2 0 R/MediaBox[0 0 99 99]>>endobj\ntrailer<</Root 1 0 R>>",
      "data.bin": Buffer.from([0, 1, 0xfe, 0x41]),
      "huge.log": `${"a line of the log\n".repeat(600_000)}the end\n`,
      "latin.txt": Buffer.from("caf\xe9\nx=1\n", "latin1"),
    },
  });
  const group = editorGroup(page);
  await openInTree(page, "README.md");
  await typeAfter(page, "Title", " unsaved");
  await page.keyboard.press("ControlOrMeta+Shift+v");
  await expect(group.getByRole("heading", { name: "Title unsaved" })).toBeVisible();
  await expect(group.getByRole("img", { name: "dot" })).toHaveJSProperty("naturalWidth", 1);

  await openInTree(page, "dot.png");
  await expect(group).toContainText("1 × 1");
  await openInTree(page, "shape.svg");
  await group.getByRole("button", { name: "Open Preview" }).click();
  await expect(group).toContainText("30 × 20");
  expect(await page.evaluate(() => window.ran)).toBeUndefined();

  await openInTree(page, "data.bin");
  await expect(group).toContainText("00000000 00 01 fe 41");
  await openInTree(page, "huge.log");
  await expect(group).toContainText("too large to edit (10.3 MB)");
  await group.getByRole("button", { name: "Last page" }).click();
  await expect(group).toContainText("the end");

  await openInTree(page, "latin.txt");
  await expect(group.getByRole("alert").first()).toContainText("not valid UTF-8");
  await expectAccessible(page);
  await group.getByRole("button", { name: "Reopen with encoding" }).click();
  await page.getByRole("menuitemradio", { name: "Windows 1252" }).click();
  await expectText(page, "café\nx=1\n");
  await typeAfter(page, "x=1", "0");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => server.readBytes("latin.txt").toString("latin1")).toBe("caf\xe9\nx=10\n");

  await openInTree(page, "paper.pdf");
  const canShowPdf = await page.evaluate(() => navigator.pdfViewerEnabled);
  await expect(
    canShowPdf ? group.locator("iframe[title='paper.pdf']") : group.getByRole("button", { name: "Download" }),
  ).toBeVisible();
});
