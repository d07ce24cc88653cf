import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const code = Array.from({ length: 40 }, (_, n) => `export const value${n + 1} = ${n + 1};\n`).join("");
const write = (path: string, content: string) => ({ name: "write_file", input: { path, content } });
const read = (path: string) => ({ name: "read_file", input: { path } });

async function ask(page: Page, text: string, reply: string, approvals: number) {
  await sendMessage(page, text);
  for (let given = 0; given < approvals; given++) {
    await conversation(page).getByRole("button", { name: "Allow", exact: true }).click();
    await expect(conversation(page).getByText("Allowed")).toHaveCount(given + 1);
  }
  await expect(conversation(page).getByText(reply)).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeHidden();
}

test("reviews a turn by hunk from the keyboard and on a phone, sends comments, then undoes it", async ({
  page,
  ide,
  model,
}) => {
  const server = await ide.start({ git: true, files: { "src/values.ts": code, "报告.txt": "旧\n" } });
  const changed = code
    .replace("= 3;", "= 300;")
    .replace("= 20;", "= 2000;")
    .replace("= 38;", "= 38;\nexport const extra = true;");
  model.reply(
    "Raise the values",
    { tools: [read("src/values.ts"), read("报告.txt")] },
    { tools: [write("src/values.ts", changed)] },
    { tools: [write("报告.txt", "新\n")] },
    "Raised.",
  );
  await ask(page, "Raise the values", "Raised.", 2);

  await page.keyboard.press("Control+Shift+D");
  const review = page.getByRole("region", { name: "Review of src/values.ts" });
  const hunk = (name: string) => review.getByRole("group", { name });
  await expect(hunk("Change 1 of 3")).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("Control+Alt+K");
  await expect(hunk("Change 1 of 3").getByRole("button", { name: "Kept" })).toBeVisible();
  await expect(hunk("Change 2 of 3")).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("Control+Alt+R");
  await expect(hunk("Change 2 of 2")).toHaveAttribute("aria-current", "true");
  expect(server.read("src/values.ts")).toBe(changed.replace("= 2000;", "= 20;"));
  await page.keyboard.press("Control+Alt+/");
  await expect(review.getByRole("textbox", { name: "Comment on line 39" })).toBeFocused();
  await page.keyboard.type("Drop this flag");
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  await page.keyboard.press("Control+Alt+B");
  await expect(conversation(page)).toBeHidden();
  await expect(page.locator(".monaco-diff-editor.side-by-side")).toBeVisible();

  await page.setViewportSize({ width: 390, height: 780 });
  await expect(hunk("Change 2 of 2")).toBeInViewport();
  await review.getByRole("button", { name: "Previous change" }).click();
  await hunk("Change 1 of 2").getByRole("button", { name: "Comment" }).click();
  await review.getByRole("textbox", { name: "Comment on line 3", exact: true }).fill("Why 300?");
  await review.getByRole("button", { name: "Keep file" }).click();
  const report = page.getByRole("region", { name: "Review of 报告.txt" });
  await expect(report.getByText("新")).toBeVisible();
  await report.getByRole("button", { name: "Revert", exact: true }).click();
  await expect(report.getByText("Nothing is left")).toBeVisible();
  expect(server.read("报告.txt")).toBe("旧\n");
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(report.getByText("新")).toBeVisible();
  await report.getByRole("button", { name: "Send to the agent" }).click();
  expect((await model.waitForRequest("review comments")).prompt).toContain(
    "src/values.ts:3\n> export const value3 = 300;\n\nWhy 300?\n\nsrc/values.ts:39\n> export const extra = true;\n\nDrop this flag",
  );
  await expect(conversation(page).getByText("Noted.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeHidden();

  await page.setViewportSize({ width: 1440, height: 900 });
  server.write("src/values.ts", server.read("src/values.ts").replace("= 300;", "= 301;"));
  await conversation(page).getByRole("button", { name: /^Undo/ }).first().click();
  const dialog = page.getByRole("dialog", { name: "Undo file changes" });
  await expect(dialog.getByRole("region", { name: "Will be undone" })).toContainText("报告.txt");
  await dialog.getByRole("checkbox", { name: "src/values.ts" }).check();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("2 turns undone")).toBeVisible();
  expect([server.read("src/values.ts"), server.read("报告.txt")]).toEqual([code, "旧\n"]);
});

test("stages, discards, commits and pushes, merges a worktree back, and clones", async ({ page, ide, model }) => {
  const server = await ide.start({ git: true, files: { "src/values.ts": code, "-old notes.txt": "old\n" } });
  const remote = join(server.base, "remote.git");
  server.git("init", "--bare", remote);
  server.git("remote", "add", "origin", remote);
  server.write("src/values.ts", code.replace("= 3;", "= 33;"));
  server.write("-old notes.txt", "changed\n");
  server.write("docs/报告.md", "# 报告\n");

  await page.keyboard.press("Control+Shift+G");
  const sidebar = page.getByRole("complementary", { name: "Sidebar" });
  await sidebar.getByRole("button", { name: "-old notes.txt" }).hover();
  await sidebar.getByRole("button", { name: "Discard", exact: true }).click();
  await page
    .getByRole("dialog", { name: "Discard the changes to -old notes.txt?" })
    .getByRole("button", { name: "Discard" })
    .click();
  await expect(sidebar.getByRole("button", { name: "-old notes.txt" })).toBeHidden();
  await sidebar.getByRole("button", { name: "src/values.ts" }).click();
  const diff = page.getByRole("region", { name: "Changes in src/values.ts" });
  await diff.getByRole("button", { name: "Stage" }).click();
  await expect(diff.getByRole("button", { name: "Unstage" })).toBeVisible();
  await expect(diff.getByText("33", { exact: true }).first()).toBeVisible();
  await sidebar.getByRole("textbox", { name: "Commit message" }).fill("Raise a value");
  await expectAccessible(page);
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Committed", { exact: true })).toBeVisible();
  await sidebar.getByRole("button", { name: "Pull" }).click();
  await expect(sidebar.getByRole("alert")).toContainText("Push it first");
  await sidebar.getByRole("button", { name: "Push" }).click();
  await expect(page.getByText("Pushed", { exact: true })).toBeVisible();
  expect(server.git("log", "-1", "--name-only", "--format=%s", "origin/main")).toBe("Raise a value\n\nsrc/values.ts\n");

  await page.getByRole("contentinfo").getByRole("button", { name: "Switch branch" }).click();
  await page.getByRole("combobox", { name: "Find or create a branch" }).fill("功能");
  await expect(page.getByRole("option", { name: "Create the branch 功能" })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("contentinfo")).toContainText("功能*");

  const switcher = page.getByRole("banner").getByRole("button", { name: /^Workspace/ });
  await switcher.click();
  await page.getByRole("menuitem", { name: "New session in a worktree" }).click();
  await expect(switcher).toContainText("Worktree");
  model.reply(
    "Rewrite the notes",
    { tools: [read("-old notes.txt")] },
    { tools: [write("-old notes.txt", "agent\n")] },
    "Rewritten.",
  );
  await ask(page, "Rewrite the notes", "Rewritten.", 1);
  server.write("-old notes.txt", "person\n");
  server.git("commit", "-am", "Edit the notes");
  await page.keyboard.press("Control+Shift+D");
  await sidebar.getByRole("button", { name: "Merge back" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Merge" }).click();
  await expect(sidebar.getByText("These files conflict")).toBeVisible();
  expect(server.read("-old notes.txt")).toBe("person\n");
  const resolve = { name: "bash", input: { command: "echo both > ./'-old notes.txt' && git add -A" } };
  model.reply("has conflicts", { tools: [resolve] }, "Resolved.");
  await sidebar.getByRole("button", { name: "Ask the agent" }).click();
  await conversation(page).getByRole("button", { name: "Allow", exact: true }).click();
  await expect(conversation(page).getByText("Resolved.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeHidden();
  await sidebar.getByRole("button", { name: "Merge back" }).click();
  await sidebar.getByRole("button", { name: "Remove worktree" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove worktree" }).click();
  await expect(switcher).toHaveText("Workspace project");
  expect([server.read("-old notes.txt"), server.read("docs/报告.md")]).toEqual(["both\n", "# 报告\n"]);

  await switcher.click();
  await page.getByRole("menuitem", { name: "Clone a repository" }).click();
  const address = page.getByRole("textbox", { name: "Repository address" });
  await address.fill(`${remote}.missing`);
  await address.press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("no git repository");
  await address.fill(remote);
  await address.press("Enter");
  await expect(switcher).toHaveText("Workspace remote");
  expect(existsSync(join(server.dataDir, "projects/remote/src/values.ts"))).toBe(true);

  await page.keyboard.press("F1");
  await page.keyboard.type("Workspace: Switch");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("menuitemradio")).toHaveCount(2);
  await page.getByRole("menuitem", { name: "Open a folder" }).click();
  await page.getByRole("combobox", { name: "Folder on the server" }).fill(`${server.base}/pro`);
  await page.getByRole("option", { name: "project" }).click();
  await page.keyboard.press("Enter");
  await expect(switcher).toHaveText("Workspace project");
});
