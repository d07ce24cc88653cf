import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { openChat } from "@/test/support/chat";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

test("sessions are listed live, renamed, searched, archived and deleted", async ({ page, ide, model }) => {
  const server = await ide.start({ git: true });
  const list = page.getByRole("region", { name: "Sessions" });
  const rows = list.getByRole("link");
  const choose = async (title, action) => {
    await rows.filter({ hasText: title }).click({ button: "right" });
    await page.getByRole("menuitem", { name: action, exact: true }).click();
  };
  await button(page, "Session history").click();
  await expect(list).toContainText("No sessions yet");

  const background = openChat(server);
  await background.say("about walruses");
  await server.api.sessions.rename.mutate({ sessionId: background.sessionId, title: "Background" });
  await rows.filter({ hasText: "Background" }).click();
  await expect(conversation(page)).toContainText("about walruses");
  await button(list, "New session").click();
  await sendMessage(page, "about puffins");
  await expect(rows).toHaveText([/Scripted title/, /Background/]);
  const ownAddress = page.url();

  await test.step("Enter that belongs to an input method does not rename", async () => {
    await button(page.getByRole("region", { name: "Chat" }), "Scripted title").click();
    const box = page.getByRole("textbox", { name: "Session title" });
    await box.fill("你好");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await box.fill("你好 birds");
    await box.press("Enter");
    await expect(rows.first()).toContainText("你好 birds");
  });

  await test.step("a background session moves to the top and calls for attention", async () => {
    const hold = model.hold();
    model.reply(
      "write",
      { text: "On it.", hold, tools: [{ name: "write_file", input: { path: "a.txt", content: "x" } }] },
      "Done.",
    );
    // A headless browser always has the focus, and has no system to notify.
    await page.evaluate(() => {
      window.notified = [];
      document.hasFocus = () => false;
      window.Notification = class {
        static permission = "granted";
        constructor(title, { body }) {
          window.notified.push(`${title}: ${body}`);
        }
      };
    });
    await background.send("write");
    await expect(rows.first()).toContainText(/Background.*Working/);
    hold.release();
    const toast = page.locator("[data-sonner-toast]").filter({ hasText: "Background" });
    await expect(toast.filter({ hasText: "Needs your answer" })).toBeVisible();
    await expect(page).toHaveTitle(/^\(1\) /);
    await expect(rows.first()).toContainText("Needs your answer");
    await background.answer("allow");
    await button(toast.filter({ hasText: "Finished" }), "Open").click();
    await expect(conversation(page)).toContainText("Done.");
    await expect(page).not.toHaveTitle(/^\(/);
    expect(await page.evaluate(() => window.notified)).toEqual([
      "Background: Needs your answer",
      "Background: Finished",
    ]);
    await expect(toast).toHaveCount(0);
    await button(page, "Toggle Chat").click();
    await background.say("while the chat is closed");
    await button(toast.filter({ hasText: "Finished" }), "Open").click();
    await expect(conversation(page)).toContainText("while the chat is closed");
    await page.goBack();
    await expect(conversation(page)).toContainText("about puffins");
    await expect(toast).toHaveCount(0);
    await expectAccessible(page);
  });

  await test.step("search looks in messages, and archived sessions are listed apart", async () => {
    await choose("Background", "Rename");
    await page.getByRole("textbox", { name: "Session title" }).fill("Mammals");
    await page.keyboard.press("Enter");
    await choose("Mammals", "Archive");
    await expect(rows).toHaveText([/birds/]);
    await list.getByRole("searchbox").fill("WALRUS");
    await expect(rows).toHaveText([/Mammals/]);
    await list.getByRole("searchbox").fill("");
    await button(list, "Show archived").click();
    await choose("Mammals", "Unarchive");
    await expect(list).toContainText("No archived sessions");
    await button(list, "Show archived").click();
  });

  await test.step("a deleted or missing session says so", async () => {
    await server.api.sessions.delete.mutate({ sessionId: ownAddress.split("/s/")[1] });
    await expect(page.getByText("This session was deleted")).toBeVisible();
    await page.reload();
    await expect(page.getByText("This session does not exist")).toBeVisible();
    await button(page, "Start a new session").click();
    await choose("Mammals", "Delete");
    await button(page.getByRole("dialog"), "Delete").click();
    await expect(list).toContainText("No sessions yet");
  });

  await test.step("a session in a worktree is marked", async () => {
    await button(page, "Session actions").click();
    await page.getByRole("menuitem", { name: "New session in a worktree" }).click();
    await page.waitForURL(/workspace=/);
    await sendMessage(page, "in isolation");
    await button(page, "Session history").click();
    await expect(rows).toHaveText([/Worktree/]);
  });
});

test("a huge session draws only what is in sight and loads the rest on demand", async ({ page, ide }) => {
  const server = await ide.start();
  const chat = openChat(server);
  const template = await chat.say("seed");
  await server.kill("SIGTERM");
  growSession(join(server.dataDir, "wheelhouse.db"), chat.sessionId, template);
  await server.restart();
  const fetched = [];
  page.on("request", (request) => request.url().includes("/blobs/") && fetched.push(request.url()));
  const log = conversation(page);
  const elements = () => log.evaluate((element) => element.querySelectorAll("*").length);

  await page.goto(`${server.url}s/${chat.sessionId}`);
  await expect(log.getByText("The very end.")).toBeInViewport();
  expect(await elements()).toBeLessThan(2000);
  expect(fetched).toEqual([]);

  const whileScrolling = await button(log, "Show the whole diff").evaluate(async (element) => {
    element.closest("[role=log]").scrollBy(0, -1);
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    return getComputedStyle(element).pointerEvents;
  });
  expect(whileScrolling, "a row takes clicks while the list scrolls").toBe("auto");
  await button(log, "Show the whole diff").click();
  await expect(log.getByText("added line 15", { exact: true })).toBeVisible();
  await button(log, "Big output").click();
  await log.getByRole("button", { name: /Show all 20M characters/ }).click();
  await expect(log.getByRole("group", { name: "Big output" })).toContainText("beyond the clip");
  expect(await elements()).toBeLessThan(2000);

  await test.step("scrolling up fetches earlier turns, and sending returns to the end", async () => {
    await expect(async () => {
      await log.evaluate((element) => element.scrollTo(0, 0));
      await expect(log).toContainText(/question 49[0-5]\d/, { timeout: 300 });
    }).toPass();
    await expect(button(page, "Jump to latest")).toBeVisible();
    expect(await elements()).toBeLessThan(2000);
    await sendMessage(page, "one more");
    await expect(log.getByText("Noted.")).toBeInViewport();
  });
});

/** Rewrites a stored session as 10,000 messages, ending in 5,000 tool calls, a 20 MB output and a 20,000-line diff. */
function growSession(file, sessionId, template) {
  const turnCount = 5000;
  const blobs = {
    output: `${"a line of output\n".repeat(10)}beyond the clip\n${"a line of output\n".repeat(1_180_000)}`,
    diff: `@@ -0,0 +1,20000 @@\n${Array.from({ length: 20_000 }, (_, n) => `+added line ${n}\n`).join("")}`,
  };
  const clipped = (blob) => ({ text: blobs[blob].slice(0, 120), size: blobs[blob].length, blob });
  const tool = (title, fields = {}) => ({
    ...{ type: "tool", id: title, title, kind: "read", status: "completed" },
    ...{ input: null, output: null, diffs: [], locations: [], ...fields },
  });
  const lastParts = [
    ...Array.from({ length: 5000 }, (_, n) => tool(`Read file ${n}`)),
    tool("Big output", { output: clipped("output") }),
    tool("Big diff", {
      diffs: [{ path: "big.txt", change: "create", added: 20_000, removed: 0, patch: clipped("diff") }],
    }),
    { type: "text", id: "end", text: "The very end." },
  ];

  const db = new Sqlite(file);
  db.transaction(() => {
    const insert = db.prepare(
      "replace into session_turns (session_id, position, id, search_text, turn) values (?, ?, ?, '', ?)",
    );
    for (let index = 0; index < turnCount; index++) {
      const messages = [{ ...template.messages[0], id: `message-${index}`, text: `question ${index}` }];
      const parts = index === turnCount - 1 ? lastParts : [{ type: "text", id: "reply", text: `answer ${index}` }];
      const turn = { ...template, id: `turn-${index}`, index, messages, parts };
      insert.run(sessionId, index, turn.id, JSON.stringify(turn));
    }
    for (const [id, text] of Object.entries(blobs)) {
      db.prepare("insert into session_blobs (session_id, id, text) values (?, ?, ?)").run(sessionId, id, text);
    }
    db.prepare("update sessions set head = json_set(head, '$.turnCount', ?) where id = ?").run(turnCount, sessionId);
  })();
  db.close();
}
