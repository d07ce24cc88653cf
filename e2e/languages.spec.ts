import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./fixtures";

async function open(page: Page, name: string) {
  await page.getByRole("tree", { name: "Files" }).getByRole("treeitem", { name }).dblclick();
  await expect(page.getByRole("tab", { name, selected: true })).toBeVisible();
}

test("a type error is found, sent to the chat and fixed with completion, then a symbol is followed and renamed", async ({
  page,
  ide,
}) => {
  const server = await ide.start({
    files: {
      "tsconfig.json": '{"compilerOptions": {"strict": true}}',
      "math.ts":
        "/** Adds two numbers. */\nexport function addUp(first: number, second: number) {\n    return first+second;\n}\n",
      "main.ts": 'import { addUp } from "./math";\nexport const sum: string = addUp(1, 2)',
      "other.ts": '\uFEFFimport { addUp } from "./math";\r\naddUp(3, 4);\r\n',
      "tool.go": "package main\n",
    },
  });
  const { keyboard } = page;
  const code = page.locator(".monaco-editor .view-lines").first();
  await open(page, "main.ts");
  await expect(page.locator(".squiggly-error")).toBeVisible();
  await page.getByRole("button", { name: "Errors: 1, warnings: 0" }).click();
  const problems = page.getByRole("group", { name: "Problems" });
  await problems.getByRole("button", { name: "Add to Chat" }).click();
  await expect(page.getByText("Problem at main.ts:2")).toBeVisible();
  await expectAccessible(page);

  await problems.getByRole("button", { name: /not assignable to type 'string'/ }).click();
  await expect(page.locator(".monaco-editor.focused")).toBeVisible();
  await keyboard.press("End");
  await keyboard.type(".toFi");
  await expect(page.locator(".suggest-widget")).toContainText("toFixed");
  await keyboard.press("Tab");
  await keyboard.type("(");
  await expect(page.locator(".parameter-hints-widget")).toContainText("fractionDigits");
  await keyboard.type("2);");
  await expect(page.getByText("No problems found")).toBeVisible();
  await keyboard.press("ControlOrMeta+s");
  await expect.poll(() => server.read("main.ts")).toContain("addUp(1, 2).toFixed(2);");

  await code.getByText("addUp").last().hover();
  await expect(page.locator(".monaco-hover").getByText("Adds two numbers.")).toBeVisible();
  await code.getByText("addUp").last().click();
  await keyboard.press("F12");
  await expect(page.getByRole("tab", { name: "math.ts", selected: true })).toBeVisible();
  await expect(page.locator(".monaco-editor.focused")).toContainText("export function");
  await keyboard.press("F2");
  await page.getByRole("textbox", { name: /Rename input/ }).fill("plus");
  await keyboard.press("Enter");
  await expect.poll(() => server.read("other.ts")).toBe('\uFEFFimport { plus } from "./math";\r\nplus(3, 4);\r\n');
  await expect.poll(() => server.read("main.ts")).toContain("= plus(1, 2)");
  await expect.poll(() => server.read("math.ts")).toContain("function plus(");

  await keyboard.press("Shift+Alt+f");
  await expect(code).toContainText("first + second");
  await keyboard.press("Shift+F12");
  await expect(page.locator(".peekview-widget")).toContainText("other.ts");
  await keyboard.press("Escape");

  await open(page, "tool.go");
  await page.getByRole("button", { name: /gopls: Not installed/ }).click();
  await expect(page.getByRole("listitem", { name: "gopls" })).toContainText("go install");
  await expect(page.getByRole("listitem", { name: "TypeScript" })).toContainText("Running");
  await expect(page.getByText("Renamed in 3 files")).toBeHidden();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Edit TypeScript" }).click();
  await page.getByRole("checkbox", { name: "Enabled" }).uncheck();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("listitem", { name: "TypeScript" })).toContainText("Off");
});
