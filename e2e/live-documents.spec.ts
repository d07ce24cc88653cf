import { rmSync } from "node:fs";
import { join } from "node:path";
import { editorGroup, expectText, openInTree, shownLines, tab, typeAfter } from "./editor-helpers";
import { expect, expectAccessible, sendMessage, test } from "./fixtures";

const LIST = "alpha\nbeta\ngamma\ndelta\n";

test("two people and an agent edit one file at once, and an overlap loses neither side", async ({
  page,
  ide,
  model,
}) => {
  const server = await ide.start({ files: { "list.txt": LIST, "other.txt": "one\ntwo\n" } });
  const other = await ide.secondBrowser();
  const edit = (path, from, to) => ({ name: "edit_file", input: { path, old_string: from, new_string: to } });
  const read = (path) => ({ tools: [{ name: "read_file", input: { path } }] });
  model.reply("change delta", read("list.txt"), { tools: [edit("list.txt", "delta", "delta by agent")] }, "Done");
  await openInTree(page, "list.txt");
  await openInTree(other, "list.txt");
  await sendMessage(page, "change delta");
  const allow = page.getByRole("button", { name: "Allow", exact: true });
  await expect(allow).toBeVisible();

  await typeAfter(other, "beta", " by teammate");
  await typeAfter(page, "alpha", " by me");
  await expect(page.locator(".peer-cursor")).toHaveText("Teammate");
  await allow.click();
  await other.keyboard.type(" too");
  const all = "alpha by me\nbeta by teammate too\ngamma\ndelta by agent\n";
  await expectText(page, all);
  await expectText(other, all);
  await expect(page.locator(".changed-line")).toHaveCount(1);
  await other.keyboard.press("ControlOrMeta+s");
  await expect(tab(page, "list.txt")).toBeVisible();
  expect(server.read("list.txt")).toBe(all);

  await test.step("two people typing at one place do not interleave", async () => {
    await typeAfter(page, "gamma", "");
    await typeAfter(other, "gamma", "b");
    await expect(editorGroup(page)).toContainText("gammab");
    await page.keyboard.type("a");
    await expect(editorGroup(other)).toContainText("gammaab");
    await other.keyboard.press("ControlOrMeta+z");
    await expectText(page, all.replace("gamma", "gammaa"));
  });

  await test.step("undo takes back one's own typing alone", async () => {
    await expect(async () => {
      await page.keyboard.press("ControlOrMeta+z");
      expect((await shownLines(editorGroup(page)))[0]).toBe("alpha");
    }).toPass();
    await expectText(other, all.replace(" by me", ""));
  });

  await test.step("a shell write to a typed line shows both versions to both people", async () => {
    await typeAfter(page, "gamma", " typed");
    await expect(editorGroup(other)).toContainText("gamma typed");
    server.write("list.txt", all.replace("gamma", "gamma by shell"));
    const conflict = other.getByRole("region", { name: "Conflict at line 3" });
    await expect(conflict).toContainText("gamma by shell");
    await page.keyboard.press("ControlOrMeta+s");
    await expect(page.getByText("list.txt also changed on disk")).toBeVisible();
    await expect(tab(page, "list.txt, unsaved, in conflict")).toBeVisible();
    await conflict.getByRole("button", { name: "Keep both" }).click();
    await expect(page.getByText("overlaps a change on disk")).toBeHidden();
    await page.keyboard.press("ControlOrMeta+s");
    await expect
      .poll(() => server.read("list.txt"))
      .toBe("alpha\nbeta by teammate too\ngamma typed\ngamma by shell\ndelta by agent\n");
  });

  await test.step("following opens what the agent touches", async () => {
    model.reply("change two", read("other.txt"), { tools: [edit("other.txt", "two", "TWO")] }, "Done");
    await page.getByRole("button", { name: "Follow the Agent" }).click();
    await sendMessage(page, "change two");
    await expect(tab(page, "other.txt")).toHaveAttribute("aria-selected", "true");
    await allow.click();
    await expectText(page, "one\nTWO\n");
    await expect(page.locator(".changed-line")).toHaveCount(1);
  });
});

test("on plain HTTP, unsaved text outlasts a reload, an outage, a closed page and kill -9", async ({ page, ide }) => {
  const server = await ide.start({
    files: { "list.txt": `\ufeff${LIST.replaceAll("\n", "\r\n")}` },
    plainHttp: true,
    proxy: true,
    basePath: "/tools/ide/",
  });
  const warnings = [];
  page.on("dialog", (dialog) => warnings.push(dialog.type()) && dialog.accept());
  await openInTree(page, "list.txt");
  await typeAfter(page, "alpha", " reload");
  await page.reload();
  await expectText(page, "alpha reload\nbeta\ngamma\ndelta\n");
  expect([warnings, await page.evaluate(() => isSecureContext)]).toEqual([["beforeunload"], false]);

  await typeAfter(page, "beta", " killed");
  await server.kill();
  await page.keyboard.type(" offline");
  await expect(page.getByText("Offline, kept in this browser")).toBeVisible();
  await page.goto("about:blank");
  server.write("list.txt", server.read("list.txt").replace("delta", "shell"));
  await server.restart();
  await page.goto(server.publicUrl);
  await expectText(page, "alpha reload\nbeta killed offline\ngamma\nshell\n");

  server.proxy.cut();
  await typeAfter(page, "gamma", " cut");
  await expect(page.getByText("Offline, kept in this browser")).toBeVisible();
  server.proxy.restore();
  await expect(page.getByText("Offline, kept in this browser")).toBeHidden();
  await page.keyboard.press("ControlOrMeta+s");
  await expect(tab(page, "list.txt")).toBeVisible();
  expect(server.read("list.txt")).toBe("\ufeffalpha reload\r\nbeta killed offline\r\ngamma cut\r\nshell\r\n");
  await expect(page.getByRole("contentinfo")).toContainText("UTF-8 with BOMCRLF");

  rmSync(join(server.folder, "list.txt"));
  await expect(tab(page, "list.txt, deleted")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save it again" }).click();
  await expect(tab(page, "list.txt")).toBeVisible();
  expect(server.read("list.txt")).toContain("gamma cut\r\n");
});

test("typing during a slow save stays unsaved, and auto save never writes over a conflict", async ({ page, ide }) => {
  let held = null;
  await page.routeWebSocket(/sockets\/document/, (socket) => {
    socket.connectToServer().onMessage((frame) => (held ? held.push(() => socket.send(frame)) : socket.send(frame)));
  });
  const server = await ide.start({ files: { "list.txt": LIST } });
  await openInTree(page, "list.txt");
  await typeAfter(page, "alpha", " saved");
  held = [];
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => server.read("list.txt")).toContain("alpha saved\n");
  await page.keyboard.type(" later");
  for (const deliver of held) deliver();
  held = null;
  await tab(page, "list.txt, unsaved").click({ button: "middle" });
  await expect(page.getByRole("dialog", { name: "Save the changes to list.txt?" })).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expectText(page, LIST.replace("alpha", "alpha saved later"));

  // The conflict comes first, since closing the settings already counts as losing the focus.
  server.write("list.txt", LIST.replace("alpha", "shell"));
  await expect(tab(page, "list.txt, unsaved, in conflict")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Comma");
  await page.getByRole("dialog").getByText("Editor", { exact: true }).click();
  await page.getByLabel("Auto save").selectOption("blur");
  await page.keyboard.press("Escape");
  await typeAfter(page, "delta", " auto");
  await page.getByRole("textbox", { name: "Message", exact: true }).click();
  await expectAccessible(page);
  expect(server.read("list.txt")).toBe(LIST.replace("alpha", "shell"));
  await page.getByRole("button", { name: "Use disk" }).click();
  await expect.poll(() => server.read("list.txt")).toBe("shell\nbeta\ngamma\ndelta auto\n");
});
