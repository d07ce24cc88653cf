import type { Locator, Page } from "@playwright/test";
import { expect } from "./fixtures";

export function editorGroup(page: Page, number = 1) {
  return page.getByRole("region", { name: `Editor group ${number}` });
}

export function tab(within: Page | Locator, name: string) {
  return within.getByRole("tablist", { name: "Open files" }).getByRole("tab", { name, exact: true });
}

/** Opens a file that the tree shows. */
export async function openInTree(page: Page, name: string) {
  await page.getByRole("tree", { name: "Files" }).getByText(name, { exact: true }).click();
}

/** The lines on screen, top to bottom. Monaco keeps them in no order, and draws spaces as U+00A0. */
export function shownLines(group: Locator) {
  return group
    .locator(".view-lines .view-line")
    .evaluateAll((lines) =>
      lines.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent.replaceAll("\u00a0", " ")),
    );
}

export async function expectText(page: Page, text: string, group = 1) {
  await expect.poll(async () => (await shownLines(editorGroup(page, group))).join("\n")).toBe(text);
}

/** Puts the cursor at the end of the line that holds `line`, and types there. */
export async function typeAfter(page: Page, line: string, text: string, group = 1) {
  await editorGroup(page, group).locator(".view-line", { hasText: line }).click();
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}
