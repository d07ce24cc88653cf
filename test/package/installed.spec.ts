import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { conversation, expect, sendMessage, test } from "@/e2e/fixtures";
import { packageRoot } from "@/test/support/workspace";

const npm = (cwd, ...args) =>
  execFileSync("npm", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

const routes = {
  "an npm pack tarball": (scratch) => [
    join(scratch, npm(packageRoot, "pack", "--silent", "--pack-destination", scratch).trim()),
  ],
  "a git URL": () => ["--install-links", `git+${pathToFileURL(packageRoot)}`],
};

for (const [route, source] of Object.entries(routes)) {
  test(`installed from ${route}, it does the main job`, async ({ page, ide, model }) => {
    const prefix = mkdtempSync(join(tmpdir(), "wheelhouse-install-"));
    try {
      npm(prefix, "install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", ...source(prefix));
      const server = await ide.start({
        cli: join(prefix, "bin/wheelhouse"),
        files: { "a.ts": "export const answer = 41;\n" },
      });
      model.reply(
        "fix the answer",
        { tools: [{ name: "read_file", input: { path: "a.ts" } }] },
        { tools: [{ name: "edit_file", input: { path: "a.ts", old_string: "41", new_string: "42" } }] },
        { tools: [{ name: "bash", input: { command: "cat a.ts" } }] },
        "It is 42 now.",
      );
      await page.getByRole("treeitem", { name: "a.ts" }).click();
      await expect(page.locator(".view-lines")).toContainText("41");
      await sendMessage(page, "fix the answer");
      await page
        .getByRole("button", { name: /^Allow/ })
        .first()
        .click();
      await expect(conversation(page)).toContainText("It is 42 now.");
      await expect(page.locator(".view-lines")).toContainText("42");
      expect(model.requests().at(-1).toolResults.join()).toContain("answer = 42");

      await page.keyboard.press("Control+Backquote");
      await expect(page.locator(".xterm-rows")).toContainText(/[$#]/);
      await page.keyboard.type("echo $((6*7))x\n");
      await expect(page.locator(".xterm-rows")).toContainText("42x");
      await server.kill("SIGTERM");
    } finally {
      rmSync(prefix, { recursive: true, force: true });
    }
  });
}
