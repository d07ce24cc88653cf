import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/test/support/workspace";
import { editorGroup, tab } from "./editor-helpers";
import { conversation, expect, test } from "./fixtures";

const files = Object.fromEntries(
  ["package.json", "src/cart.js", "src/money.js", "test/cart.test.js"].map((path) => [
    path,
    readFileSync(join(packageRoot, "examples/demo-project", path), "utf8"),
  ]),
);

const edit = (from, to) => ({
  tools: [{ name: "edit_file", input: { path: "src/cart.js", old_string: from, new_string: to } }],
});

// Keys go to the page and never to an element, so each step also shows that the focus was where a person needs it.
test("a bug is found, fixed with the agent, reviewed, tested and committed by keyboard alone", async ({
  page,
  ide,
  model,
}) => {
  const server = await ide.start({ git: true, files: { ...files, ".npmrc": "update-notifier=false\n" } });
  const { keyboard } = page;
  const chat = conversation(page);

  await test.step("find", async () => {
    await keyboard.press("ControlOrMeta+p");
    await keyboard.type("crttst");
    await expect(page.getByRole("option", { name: /cart\.test\.js/ })).toBeVisible();
    await keyboard.press("Enter");
    await expect(page.locator(".monaco-editor.focused")).toContainText("node:test");

    await keyboard.press("ControlOrMeta+Shift+f");
    await expect(page.locator("aside input:focus")).toBeVisible();
    await keyboard.type("item.name");
    await expect(page.getByText("1 result in 1 file")).toBeVisible();
    for (const key of ["ArrowDown", "End", "Enter"]) await keyboard.press(key);
    await expect(page.locator(".monaco-editor.focused")).toContainText("function receipt");
  });

  await test.step("edit with completion", async () => {
    await keyboard.press("ArrowRight");
    await keyboard.type(".tri");
    await expect(page.locator(".suggest-widget")).toContainText("trimStart");
    await keyboard.press("Tab");
    await keyboard.type("()");
    await keyboard.press("ControlOrMeta+s");
    await expect.poll(() => server.read("src/cart.js")).toContain("item.name.trim()}");
  });

  await test.step("ask the agent, and approve", async () => {
    model.reply(
      "Fix the failing test",
      { tools: [{ name: "read_file", input: { path: "src/cart.js" } }] },
      edit("FROM = 5000", "FROM = 6000"),
      edit("sum + item.price", "sum + item.price * item.quantity"),
      "The subtotal now counts every unit.",
    );
    await keyboard.press("ControlOrMeta+Alt+i");
    await expect(page.getByRole("textbox", { name: "Message", exact: true })).toBeFocused();
    await keyboard.type("Fix the failing test\n");
    for (const given of [1, 2]) {
      await expect(chat.getByRole("button", { name: "Allow", exact: true })).toBeVisible();
      await keyboard.press("Alt+Shift+y");
      await expect(chat.getByText("Allowed")).toHaveCount(given);
    }
    await expect(chat).toContainText("counts every unit");
    await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeHidden();
    await expect(editorGroup(page).locator(".changed-line")).toHaveCount(2);
  });

  await test.step("revert the hunk that nobody asked for, and keep the fix", async () => {
    await keyboard.press("ControlOrMeta+Shift+d");
    const hunk = (name) => page.getByRole("region", { name: "Review of src/cart.js" }).getByRole("group", { name });
    await expect(hunk("Change 1 of 2")).toHaveAttribute("aria-current", "true");
    await expect(page.getByRole("textbox", { name: "After" })).toBeFocused();
    await keyboard.press("ControlOrMeta+Alt+r");
    await expect(hunk("Change 1 of 1")).toHaveAttribute("aria-current", "true");
    await keyboard.press("ControlOrMeta+Alt+k");
    await expect(hunk("Change 1 of 1").getByRole("button", { name: "Kept" })).toBeVisible();
    await keyboard.press("Alt+w");
    await expect(tab(page, "cart.js")).toHaveAttribute("aria-selected", "true");
  });

  await test.step("run the tests, and commit", async () => {
    await keyboard.press("Control+Backquote");
    await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
    await keyboard.type("npm test\n");
    await expect(page.locator(".xterm-rows")).toContainText("pass 4");
    await keyboard.press("Control+Shift+g");
    await expect(page.getByRole("textbox", { name: "Commit message" })).toBeFocused();
    await keyboard.type("Charge for every unit");
    await keyboard.press("ControlOrMeta+Enter");
    await expect(page.getByText("Committed", { exact: true })).toBeVisible();
  });

  expect(server.git("log", "-1", "--format=%s") + server.git("status", "--short")).toBe("Charge for every unit\n");
  expect(server.git("show", "HEAD:src/cart.js")).toBe(
    files["src/cart.js"].replace("item.name", "$&.trim()").replace("sum + item.price", "$& * item.quantity"),
  );
});
