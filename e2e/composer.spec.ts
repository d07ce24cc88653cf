import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { MAX_QUEUED_MESSAGES } from "@/lib/session/limits";
import { noisyPng, plainPng } from "@/test/composer/support";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const messageBox = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
const chips = (page: Page) => page.getByRole("group", { name: "Attachments" });
const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name, exact: true });
const occurrences = (text: string, part: string) => text.split(part).length - 1;

async function replied(page: Page, text: string) {
  await expect(conversation(page)).toContainText(text);
  await expect(button(page, "Stop")).toBeHidden();
}

async function chooseFiles(page: Page, files: Record<string, Buffer>) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "" })));
}

/** Hands a file over as the browser does for a paste or a drop. */
function transfer(target: Locator, how: "paste" | "drop", name: string, bytes: Buffer, text = "") {
  return target.evaluate(
    (element, { how, name, base64, text }) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
      if (text) data.setData("text/plain", text);
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    { how, name, base64: bytes.toString("base64"), text },
  );
}

const composingEnter = (target: Locator) => target.dispatchEvent("keydown", { key: "Enter", isComposing: true });

test("typing: input methods, history, drafts, commands and retry", async ({ page, ide, model }) => {
  const server = await ide.start({ env: { WHEELHOUSE_SMALL_MODEL: "anthropic:claude-haiku-4-5" } });
  const box = messageBox(page);
  await expect(box).toBeFocused();
  model.reply("你好", "Reply one");
  model.reply("second", "Reply two");
  model.reply("instead", "Reply three");

  await test.step("the slash menu completes, and has the agent's commands before the first message", async () => {
    await box.press("/");
    await expect(page.getByRole("option")).toContainText(["/compact", "/btw"]);
    await box.pressSequentially("bt");
    await expectAccessible(page);
    await box.press("Enter");
    await expect(box).toHaveValue("/btw ");
  });

  await test.step("blank input does nothing, and a committing Enter does not send", async () => {
    await sendMessage(page, "  ");
    await box.fill("");
    await box.dispatchEvent("compositionstart");
    await page.keyboard.insertText("你好");
    await composingEnter(box);
    await box.dispatchEvent("compositionend");
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229, isComposing: false });
    await expect(box).toHaveValue("你好");
    await box.press("Enter");
    await replied(page, "Reply one");
    expect(model.requests().map(({ prompt }) => prompt)).toEqual(["你好"]);
  });

  await test.step("Up and Down walk the history from the first and last line", async () => {
    await box.pressSequentially("second");
    await box.press("Shift+Enter");
    await box.pressSequentially("line");
    await box.press("Enter");
    await replied(page, "Reply two");
    await box.fill("unsent");
    for (const [key, value] of [
      ["ArrowUp", "second\nline"],
      ["ArrowUp", "second\nline"],
      ["ArrowUp", "你好"],
      ["!", "你好!"],
      ["ArrowDown", "second\nline"],
      ["ArrowUp", "second\nline"],
      ["ArrowUp", "你好!"],
      ["ArrowDown", "second\nline"],
      ["ArrowDown", "unsent"],
    ]) {
      await box.press(key);
      await expect(box).toHaveValue(value);
    }
    const wrapped = "one long paragraph ".repeat(12);
    await box.fill(wrapped);
    await box.press("ArrowUp");
    await expect(box).toHaveValue(wrapped);
    await box.press("ControlOrMeta+Home");
    await box.press("ArrowUp");
    await expect(box).toHaveValue("second\nline");
    await box.press("ArrowDown");
  });

  await test.step("on a touch screen Enter breaks the line", async () => {
    const device = await page.context().newCDPSession(page);
    await device.send("Emulation.setTouchEmulationEnabled", { enabled: true });
    await sendMessage(page, "tapped");
    await expect(box).toHaveValue("tapped\n");
    await device.send("Emulation.setTouchEmulationEnabled", { enabled: false });
  });

  await test.step("each session has its own draft, also after a reload", async () => {
    await box.fill("for this session");
    await page.goBack();
    await expect(box).toHaveValue("");
    await box.fill("for a new one");
    await page.reload();
    await expect(box).toHaveValue("for a new one");
    await page.goForward();
    await expect(box).toHaveValue("for this session");
  });

  await test.step("retry edits the last message and replaces its turn", async () => {
    const retry = button(conversation(page), /^Retry/).last();
    await retry.click();
    await expect(box).toHaveValue("second\nline");
    await box.press("Escape");
    await expect(box).toHaveValue("for this session");
    await retry.click();
    await sendMessage(page, "instead");
    await replied(page, "Reply three");
    await expect(conversation(page)).not.toContainText("Reply two");
    await expect(box).toHaveValue("for this session");
    const { messages } = await model.waitForRequest("instead");
    expect(messages.map(({ text }) => text)).toEqual(["你好", "Reply one", "instead"]);
  });

  await test.step("in a mode that allows edits, a retry asks before it takes a file back", async () => {
    await button(page, /^Mode: /).click();
    await page.getByRole("menuitemradio", { name: /^Accept edits/ }).click();
    await expect(button(page, "Mode: Accept edits")).toBeVisible();
    await expect(box).toBeFocused();
    model.reply("a file", { tools: [{ name: "write_file", input: { path: "made.txt", content: "x" } }] }, "Made it");
    model.reply("no file", "Made none");
    await sendMessage(page, "a file");
    await replied(page, "Made it");
    await button(conversation(page), "Retry").click();
    await sendMessage(page, "no file");
    const dialog = page.getByRole("dialog").filter({ hasText: "made.txt" });
    await button(dialog, "Cancel").click();
    await expect(box).toHaveValue("no file");
    expect(server.read("made.txt")).toBe("x");
    await button(page, "Send").click();
    await button(dialog, /^Undo/).click();
    await replied(page, "Made none");
    expect(existsSync(join(server.folder, "made.txt"))).toBe(false);
  });

  await test.step("the picker changes the model, and the meter shows usage", async () => {
    await button(page, /^Model: /).click();
    await page.getByRole("menuitemradio", { name: /haiku/i }).first().click();
    await expect(button(page, /^Model: .*haiku/i)).toBeVisible();
    await sendMessage(page, "with another model");
    expect((await model.waitForRequest("with another model")).model).toContain("haiku");
    await button(page, /^Context \d+% full/).click();
    await expect(page.getByRole("dialog", { name: "Usage" })).toContainText(/of 200K tokens.*\$0\.0/);
    await page.keyboard.press("Escape");
  });

  await test.step("another agent takes over the conversation, and brings its own commands", async () => {
    const args = [join(import.meta.dirname, "../test/composer/echo-agent.mjs")];
    await server.api.hostedAgents.save.mutate({
      id: "echo",
      create: true,
      options: { name: "Echo", command: "node", args },
    });
    await button(page, /^Agent: /).click();
    await page.getByRole("menuitemradio", { name: "Echo" }).click();
    await expect(button(page, "Agent: Echo")).toBeVisible();
    await expect(button(page, "Model: Default model")).toBeVisible();
    await sendMessage(page, "carry on");
    await expect(conversation(page)).toContainText(/Echo: .*Reply one.*Reply three.*carry on/);
    await box.press("/");
    await expect(page.getByRole("option")).toHaveText([/^\/review Look it over/, /^\/btw/]);
  });
});

test("references and uploads reach the agent once, on plain HTTP", async ({ page, ide, model }) => {
  const files = {
    "docs/my notes.txt": "NOTES-BODY",
    "src/types/node.ts": "TYPES-BODY",
    "a.bin": new Uint8Array([0, 1]),
  };
  await ide.start({ files, plainHttp: true });
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  const box = messageBox(page);

  await test.step("an @ that names no file goes as typed", async () => {
    await box.pressSequentially("write to a@example.test");
    await box.press("Enter");
    await replied(page, "Noted.");
    model.reply("npm", "Installed");
    await box.fill("npm i @types/node");
    await box.press("Enter");
    await replied(page, "Installed");
    model.reply("Override", "Overridden");
    await box.pressSequentially("@Override");
    await box.press("Enter");
    await replied(page, "Overridden");
    expect(model.requests().map(({ prompt }) => prompt)).toEqual([
      "write to a@example.test",
      "npm i @types/node",
      "@Override",
    ]);
    await expect(conversation(page)).not.toContainText("attached");
  });

  await test.step("completion, the tree and a drop name one file", async () => {
    await box.pressSequentially("Read @mynot");
    await expect(page.getByRole("option")).toHaveText(["my notes.txt docs"]);
    await composingEnter(box);
    await expect(box).toHaveValue("Read @mynot");
    await box.press("Enter");
    await expect(box).toHaveValue('Read @"docs/my notes.txt" ');
    const tree = page.getByRole("tree", { name: "Files" });
    await tree.getByRole("treeitem", { name: "docs" }).click();
    for (const name of ["my notes.txt", "src"]) {
      await tree.getByRole("treeitem", { name }).click({ button: "right" });
      await page.getByRole("menuitem", { name: "Add to Chat" }).click();
    }
    await tree.getByRole("treeitem", { name: "a.bin" }).dragTo(box);
    await transfer(conversation(page), "drop", "my notes.txt", Buffer.from("NOTES-BODY"));
    await expect(chips(page)).toHaveText(["docs/my notes.txt", "src/", "a.bin", "my notes.txt"].join(""));
    await box.pressSequentially("not @node.ts");
    await expect(page.getByRole("option")).toHaveText(["node.ts src/types"]);
    await box.press("Tab");
    await button(page, "Remove src/types/node.ts").click();
    await expect(box).toHaveValue(/ not src\/types\/node.ts $/);
    model.reply("Read", "Have read");
    await box.press("Enter");
    await replied(page, "Have read");
    const { prompt } = await model.waitForRequest("Read");
    expect(occurrences(prompt, "NOTES-BODY")).toBe(1);
    for (const part of ["Read docs/my notes.txt", "\ntypes/", "a.bin"]) expect(prompt).toContain(part);
    expect(prompt).not.toMatch(/@|TYPES-BODY/);
  });

  await test.step("uploads keep their names and bytes, and a failed one does not block the send", async () => {
    const uploads = {
      "회의 메모.txt": Buffer.from("회의 내용\r\n"),
      "résumé.pdf": Buffer.from("%PDF-1.4\n\xff\0", "latin1"),
    };
    await chooseFiles(page, { ...uploads, "broken.png": Buffer.from("no picture") });
    await expect(chips(page).getByRole("alert")).toContainText("broken.png cannot be read as a picture");
    await expectAccessible(page);
    model.reply("uploads", "Got them");
    await sendMessage(page, "two uploads");
    await replied(page, "Got them");
    expect((await model.waitForRequest("two uploads")).prompt).toContain("회의 내용");
    await page.reload();
    for (const [name, bytes] of Object.entries(uploads)) {
      const started = page.waitForEvent("download");
      await conversation(page).getByRole("link", { name }).click();
      const download = await started;
      expect(download.suggestedFilename()).toBe(name);
      expect(readFileSync(await download.path())).toEqual(bytes);
    }
  });

  await test.step("pasted pictures are shrunk to what the provider takes", async () => {
    const picturesOf = ({ raw }) =>
      [...raw.matchAll(/"image\/\w+","data":"([^"]+)"/g)].map(([, data]) => Buffer.from(data, "base64"));
    const isTooLarge = (bytes: Buffer) =>
      bytes.length > 3_750_000 || (bytes[1] === 0x50 && bytes.readUInt32BE(20) > 8000);
    model.reply((request) => picturesOf(request).some(isTooLarge), {
      error: { status: 400, message: "image too large" },
    });
    model.reply("pictures", "Seen");
    model.reply("plain text", "Still fine");

    await transfer(box, "paste", "image.png", await plainPng(9, 9), "cells copied from a spreadsheet");
    await transfer(box, "paste", "tall.png", await plainPng(3000, 9000));
    await expect(chips(page).getByRole("link").locator("img")).toHaveJSProperty("naturalHeight", 2000);
    await box.fill("two pictures");
    await transfer(box, "paste", "heavy.png", await noisyPng(1450));
    await box.press("Enter");
    await replied(page, "Seen");
    expect(picturesOf(await model.waitForRequest("two pictures"))).toHaveLength(2);
    await sendMessage(page, "plain text");
    await replied(page, "Still fine");
  });
});

test("the queue lives on the server, and pauses on Stop or an error", async ({ page, ide, model }) => {
  const server = await ide.start();
  const queueOf = (target: Page) => target.getByRole("region", { name: "Queue" });
  const rows = queueOf(page).getByRole("listitem");
  async function startHeldTurn(target: Page, text: string, reply = {}) {
    const hold = model.hold();
    model.reply(text, { text: "Working. ", hold, ...reply });
    await sendMessage(target, text);
    await hold.reached;
    return hold;
  }

  await test.step("Stop keeps three messages, editable, until they are resumed", async () => {
    await startHeldTurn(page, "turn one");
    for (const text of ["alpha", "beta", "gamma"]) await sendMessage(page, text);
    await expect(button(rows, "Edit")).toHaveCount(3);
    await button(page, "Stop").click();
    await expect(queueOf(page)).toContainText("Queue paused");
    await expect(rows).toHaveText(["alpha", "beta", "gamma"]);
    await button(rows.nth(0), "Edit").click();
    const editor = page.getByRole("textbox", { name: "Edit queued text" });
    await editor.fill("alpha edited");
    await composingEnter(editor);
    await editor.press("!");
    await editor.press("Enter");
    await button(rows.nth(1), "Remove").click();
    await expect(rows).toHaveText(["alpha edited!", "gamma"]);
    await expectAccessible(page);
    expect(model.requests()).toHaveLength(1);
    model.reply("gamma", "Merged reply");
    await button(queueOf(page), "Resume").click();
    await replied(page, "Merged reply");
    expect(model.requests("gamma").map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("alpha edited!\n\ngamma"),
    ]);
  });

  await test.step("an edit is kept when its message goes out meanwhile", async () => {
    const hold = await startHeldTurn(page, "short turn");
    model.reply("as queued", "Went out");
    await sendMessage(page, "as queued");
    await button(rows, "Edit").click();
    await page.keyboard.type(" and more");
    hold.release();
    await replied(page, "Went out");
    await expect(messageBox(page)).toHaveValue("as queued and more");
  });

  await test.step("one message can go ahead, and an error pauses the rest", async () => {
    await startHeldTurn(page, "turn two");
    model.reply("urgent", { error: { status: 400, message: "Scripted refusal" } });
    for (const text of ["later one", "urgent", "later two"]) await sendMessage(page, text);
    await button(rows.nth(1), "Send now").click();
    await replied(page, "Scripted refusal");
    await expect(queueOf(page)).toContainText("Queue paused");
    await expect(rows).toHaveText(["later one", "later two"]);
  });

  await test.step("a full queue refuses a message and the draft stays, and one click clears it", async () => {
    const sessionId = page.url().split("/").at(-1);
    await button(queueOf(page), "Clear all").click();
    await startHeldTurn(page, "long turn");
    const { api, workspaceId } = server;
    const messages = Array.from({ length: MAX_QUEUED_MESSAGES }, (_, n) => ({ id: `m${n}`, text: "later" }));
    await Promise.all(messages.map((message) => api.sessions.send.mutate({ workspaceId, sessionId, message })));
    await sendMessage(page, "one too many");
    await expect(page.getByText(/queue .* 100/i)).toBeVisible();
    await expect(messageBox(page)).toHaveValue("one too many");
    await button(page, "Stop").click();
    await expect(queueOf(page)).toContainText("Queue paused");
    await button(queueOf(page), "Clear all").click();
    await expect(queueOf(page)).toBeHidden();
    expect(model.requests("later")).toEqual([]);
  });

  await test.step("it outlives the tab, and goes out once in its own session with authors and uploads", async () => {
    const hold = await startHeldTurn(page, "turn three");
    await sendMessage(page, "first in line");
    await chooseFiles(page, { "data.txt": Buffer.from("UPLOAD-BODY") });
    await sendMessage(page, "second in line");
    await expect(button(rows, "Edit")).toHaveCount(2);
    const other = await ide.secondBrowser();
    await page.close();
    await expect(queueOf(other).getByRole("listitem")).toHaveText([/first in line/, /second in linedata.txt/]);
    await sendMessage(other, "third in line");
    await expect(button(queueOf(other), "Edit")).toHaveCount(3);

    await other.goto(server.publicUrl);
    model.reply("elsewhere", "Other session");
    await sendMessage(other, "elsewhere");
    await replied(other, "Other session");
    hold.release();
    const { prompt, raw } = await model.waitForRequest("third in line");
    expect(prompt).toMatch(
      /From Owner:\nfirst in line\n\nFrom Owner:\nsecond in line\n.*\n\nFrom Teammate:\nthird in line/,
    );
    expect([occurrences(raw, "UPLOAD-BODY"), occurrences(raw, "elsewhere")]).toEqual([1, 0]);
    await expect(conversation(other)).not.toContainText("in line");
    expect(model.requests("in line")).toHaveLength(1);
  });
});

test("rules and skills go, unseen, with the first message only", async ({ page, ide, model }) => {
  const skill = "---\ndescription: SKILL-SUMMARY\n---\nSKILL-BODY";
  const server = await ide.start({ git: true, files: { ".agents/skills/deploy/SKILL.md": skill } });
  async function openSettings() {
    await button(page, "Settings").click();
    await page.getByRole("tab", { name: "Rules and skills" }).click();
  }
  await openSettings();
  await expect(page.getByRole("list", { name: "Skills" })).toContainText("SKILL-SUMMARY");
  await button(page, "Add rule").click();
  await page.getByLabel("Name", { exact: true }).fill("two words");
  await page.getByLabel("Instructions").fill("RULE-BODY");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog", { name: "New rule" }).getByRole("alert")).toContainText("with no spaces");
  await page.getByLabel("Name", { exact: true }).fill("style");
  await button(page, "Save").click();
  await expect(page.getByRole("list", { name: "Rules" })).toContainText("style");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  async function say(text: string) {
    model.reply(text, `Answer to ${text}`);
    await sendMessage(page, text);
    await replied(page, `Answer to ${text}`);
    return model.waitForRequest(text);
  }
  expect((await say("opener")).prompt).toMatch(/RULE-BODY[\s\S]*SKILL-SUMMARY[\s\S]*opener/);
  const later = await say("follow-up");
  expect(later.prompt).toBe("follow-up");
  expect([occurrences(later.raw, "RULE-BODY"), occurrences(later.raw, "SKILL-BODY")]).toEqual([1, 0]);
  await expect(conversation(page)).not.toContainText(/RULE-BODY|SKILL-SUMMARY/);
  expect(server.git("status", "--porcelain", "--ignored")).toBe("");

  await openSettings();
  await button(page, "Delete style").click();
  await button(page, "Delete").click();
  await expect(page.getByText("No rules yet.")).toBeVisible();
});
