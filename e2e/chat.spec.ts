import { readFileSync } from "node:fs";
import { MOCK_AGENT } from "@/test/agents/mock";
import { openChat } from "@/test/support/chat";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const menuItem = (page, name) => page.getByRole("menuitem", { name });
const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });
const sessionIdOf = (page) => page.url().split("/s/")[1];

const GREET = "export function greet(name) {\n  return 'Hello';\n}\n";
const REPLY = `## Done

The change is in \`greet.js:2\`. It returns List<String> &amp; <img src=x onerror="window.hacked=1">.

| File | Lines |
|---|--:|
| src/new/note.txt | 1 |

\`\`\`js
const answer = 42;
\`\`\`

![chart](http://pictures.test/a.png) [unsafe](javascript:alert(1)) [docs](https://example.test/)`;

test("a turn shows its thinking, plan, tools, requests and reply, in two browsers", async ({ page, ide, model }) => {
  const server = await ide.start({ files: { "src/greet.js": GREET }, git: true, plainHttp: true });
  const foreign = [];
  page.on("request", (request) => request.url().includes("pictures.test") && foreign.push(request.url()));
  const todos = [
    { content: "Read the code", status: "completed" },
    { content: "Use the name", status: "in_progress" },
  ];
  const questions = [
    { prompt: "Which word?", options: ["Hello", "Ahoy"] },
    { prompt: "Where else?", options: ["Docs", "Tests", "Logs"], multiple: true },
  ];
  model.reply(
    "greet by name",
    {
      reasoning: "The function ignores its argument.",
      tools: [
        { name: "todos", input: { todos } },
        { name: "read_file", input: { path: "src/greet.js" } },
        { name: "read_file", input: { path: "missing.js" } },
      ],
    },
    { tools: [{ name: "ask_user", input: { questions } }] },
    {
      tools: [
        { name: "edit_file", input: { path: "src/greet.js", old_string: "'Hello'", new_string: "'Ahoy ' + name" } },
      ],
    },
    { tools: [{ name: "write_file", input: { path: "src/new/note.txt", content: "noted\n" } }] },
    { tools: [{ name: "bash", input: { command: "echo from-the-$((1+1))-shell; touch never.txt" } }] },
    { text: REPLY, usage: { input: 1200, output: 80 } },
  );
  const log = conversation(page);

  await sendMessage(page, "   ");
  await expect(log.getByRole("article")).toHaveCount(0);
  await sendMessage(page, "greet by name");
  await expect(page).toHaveURL(/\/s\/[\w-]+$/);
  await expect(button(log, "Thought The function ignores its argument.")).toBeVisible();
  await expect(log.getByRole("group", { name: "Read missing.js" })).toContainText(/Failed.*does not exist/);
  await page
    .getByRole("region", { name: "Plan" })
    .getByRole("button", { name: /Use the name.*1 of 2/ })
    .click();
  await expect(page.getByRole("region", { name: "Plan" }).getByRole("listitem")).toHaveCount(2);

  await test.step("a question survives a reload and is answered by keyboard", async () => {
    await expect(log.getByRole("radio", { name: "Ahoy" })).toBeVisible();
    await page.reload();
    await log.getByRole("radio", { name: "Ahoy" }).press("Space");
    for (const name of ["Docs", "Logs"]) await log.getByRole("checkbox", { name }).press("Space");
    await page.keyboard.press("Enter");
    await expect(log).toContainText("Answered by you");
    await expect.poll(() => model.requests().at(-1).toolResults.join()).toMatch(/Ahoy.*Docs; Logs/s);
  });

  const other = await ide.secondBrowser();
  const request = (viewer) => viewer.getByRole("region", { name: "Permission request" });
  await test.step("both browsers see a permission request, and one answer clears it in both", async () => {
    await expect(request(page)).toContainText("'Ahoy ' + name");
    await expectAccessible(page);
    await button(request(other), "Allow").click();
    await expect(log).toContainText("Allowed by Teammate");
    await expect(log.getByRole("group", { name: "Edit src/greet.js" })).toContainText("+1−1");
    await expect(request(page)).toContainText("src/new/note.txt");
    await page.keyboard.press("Alt+Shift+Y");
    await expect(request(other)).toContainText("touch never.txt");
    await button(request(page), "Reject").click();
    await expect(request(other)).toHaveCount(0);
    await expect(log).toContainText("Rejected by you");
  });

  await test.step("the reply is Markdown, with nothing in it that runs or phones home", async () => {
    await expect(log.getByRole("heading", { name: "Done" })).toBeVisible();
    await expect(log).toContainText('List<String> & <img src=x onerror="window.hacked=1">');
    await expect(log.getByRole("cell", { name: "src/new/note.txt" })).toBeVisible();
    await expect(log.locator("pre .hljs-number")).toHaveText("42");
    await expect(log.getByRole("link", { name: "unsafe" })).toHaveCount(0);
    await expect(log.getByRole("link", { name: "docs" })).toHaveAttribute("rel", "noopener noreferrer");
    await expect(log.locator(".markdown img")).toHaveCount(0);
    expect(foreign).toEqual([]);
    await expect(log).toContainText(/in, \d+ out · \$0\.\d+/);
    await expect(log).toContainText("2 files changed");
    expect(server.read("src/new/note.txt")).toBe("noted\n");
    expect(server.git("status", "--porcelain")).not.toContain("never.txt");
  });

  await test.step("copying works on plain HTTP", async () => {
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
    const pasted = async () => {
      await composer(page).fill("");
      await composer(page).press("ControlOrMeta+V");
      return composer(page).inputValue();
    };
    await button(log, "Copy code").click();
    await expect(button(log, "Copied")).toBeVisible();
    expect(await pasted()).toBe("const answer = 42;");
    await button(page, "Session actions").click();
    await menuItem(page, "Copy link").click();
    await expect(page.getByText("Link copied")).toBeVisible();
    expect(await pasted()).toBe(page.url());
  });

  await test.step("a file named in the reply opens at its line", async () => {
    await log.getByRole("link", { name: "greet.js:2" }).click();
    await expect(page.locator(".monaco-editor .active-line-number")).toHaveText("2");
  });

  await test.step("a request is cancelled in one browser by Stop in the other", async () => {
    model.reply("delete it", { tools: [{ name: "bash", input: { command: "rm src/greet.js" } }] });
    await sendMessage(other, "delete it");
    await expect(log.getByRole("article", { name: "Teammate" })).toContainText("delete it");
    await expect(request(page)).toBeVisible();
    await button(other, "Stop").click();
    await expect(log).toContainText("Request cancelled");
    await expect(log.getByText("Stopped", { exact: true })).toBeVisible();
    await expect(request(page)).toHaveCount(0);
    expect(server.read("src/greet.js")).toContain("Ahoy");
  });
});

test("what was shown survives a reload, a silent network and a killed server", async ({ page, ide, model }) => {
  const server = await ide.start({ proxy: true });
  const log = conversation(page);
  const numbers = (from, to) =>
    Array.from({ length: to - from }, (_, n) => `n${String(from + n).padStart(3, "0")} `).join("");
  const hold = model.hold();
  model.reply("count", { text: numbers(0, 100), hold, rest: numbers(100, 200), chunkSize: 5 });

  await test.step("a first message shows while the server is out of reach, and is sent once after a reload", async () => {
    server.proxy.silence();
    await sendMessage(page, "count");
    await expect(log.getByRole("article")).toContainText("count");
    await expect(log).toContainText("Not sent yet");
    const address = page.url();
    await page.goto("about:blank");
    server.proxy.restore();
    await page.goto(address);
    await expect(log.locator(".markdown")).toHaveText(numbers(0, 100));
    await page.reload();
    await expect(log.locator(".markdown")).toHaveText(numbers(0, 100));
    expect(model.requests("count")).toHaveLength(1);
  });

  await test.step("chunks and messages cross a silent spell once and in order", async () => {
    const last = model.hold();
    model.reply("meanwhile", { text: "Half a thought", hold: last, rest: " and the rest." });
    server.proxy.silence();
    hold.release();
    await openChat(server, {}, sessionIdOf(page)).until(({ head }) => head.phase === "idle");
    await sendMessage(page, "meanwhile");
    await sendMessage(page, "afterwards");
    server.proxy.restore();
    await expect(log.locator(".markdown")).toHaveText([numbers(0, 200), "Half a thought"]);
    await expect(log.getByRole("article")).toHaveText(["count", "meanwhile"]);
    const { head } = await openChat(server, {}, sessionIdOf(page)).until(
      (state) => state.head.queue.length > 0 && state,
    );
    expect(head.queue.map(({ text }) => text)).toEqual(["afterwards"]);
  });

  await test.step("kill -9 keeps the partial reply, says what happened and frees the session", async () => {
    await server.restart();
    await expect(log).toContainText("The server went down during this turn");
    await expect(log).toContainText("Half a thought");
    model.reply("Continue where", "Picking up again.");
    await button(log, "Continue").click();
    await expect(log).toContainText("Picking up again.");
  });
});

test("failures, asides, hidden messages, retry, undo, redo and fork", async ({ page, ide, model }) => {
  const server = await ide.start();
  const log = conversation(page);
  const bubbles = log.getByRole("article");

  await button(page, "Session actions").click();
  await expect(menuItem(page, "Retry last turn")).toBeDisabled();
  await expect(menuItem(page, "Undo last turn")).toBeDisabled();
  await page.keyboard.press("Escape");

  await test.step("a failure keeps the message, gives advice and can be tried again", async () => {
    model.reply("first", { error: { status: 401, times: 1 }, text: "Reply one." });
    await sendMessage(page, "first");
    await expect(log.getByRole("alert")).toContainText(/key/i);
    await button(log, "Try again").click();
    await expect(log).toContainText("Reply one.");
    await expect(bubbles).toHaveText(["first"]);
    await expect(log.getByRole("alert")).toHaveCount(0);
  });

  await test.step("an aside has its own look, and undo is off during a turn", async () => {
    const hold = model.hold();
    model.reply("second", { text: "Reply two.", hold });
    model.reply("be brief", "Will do.");
    await sendMessage(page, "second");
    await expect(log).toContainText("Reply two.");
    await expect(button(log, "Undo from here")).toBeDisabled();
    await expect(button(log, "Retry")).toHaveCount(0);
    await sendMessage(page, "/btw be brief");
    await openChat(server, {}, sessionIdOf(page)).until((state) => JSON.stringify(state).includes("be brief"));
    hold.release();
    await expect(log.getByRole("note", { name: "By the way" })).toHaveText("By the waybe brief");
    await expect(log).toContainText("Will do.");
  });

  await test.step("retry puts the message in the composer, and sending replaces the turn", async () => {
    await button(log, "Retry").click();
    await expect(composer(page)).toHaveValue("second");
    model.reply("reworded", { text: "Partial words", cut: true });
    await sendMessage(page, "reworded");
    await expect(log.getByRole("alert")).toBeVisible();
    await expect(bubbles).toHaveText(["first", "reworded"]);
    await expect(log).toContainText("Partial words");
    await expect(log).not.toContainText("Reply two.");
  });

  await test.step("undo takes turns back, and redo returns them after a reload", async () => {
    await button(log, "Undo").click();
    await expect(bubbles).toHaveText(["first"]);
    await button(log, "Undo").click();
    await expect(page.getByText("2 turns undone")).toBeVisible();
    await page.reload();
    await button(page, "Redo all").click();
    await expect(bubbles).toHaveText(["first", "reworded"]);
  });

  await test.step("a fork holds the turns up to the chosen one, and hides what automation hid", async () => {
    const source = page.url();
    await button(log, "Fork").first().click();
    await menuItem(page, "Fork from here").click();
    await expect(page).not.toHaveURL(source);
    const chat = openChat(server, {}, sessionIdOf(page));
    model.reply("classified", "Seen by all.");
    await chat.say("classified one", { visibility: "hidden" });
    await chat.say("classified two", { visibility: "silent" });
    await expect(log.getByText("Seen by all.")).toHaveCount(2);
    await expect(bubbles).toHaveText(["first"]);
  });

  await test.step("the export is a Markdown download", async () => {
    const download = page.waitForEvent("download");
    await button(page, "Session actions").click();
    await menuItem(page, "Export as Markdown").click();
    expect(readFileSync(await (await download).path(), "utf8")).toContain("Reply one.");
  });

  await test.step("a fork onto another agent carries the history, and undo says how that agent forgets", async () => {
    await server.api.hostedAgents.save.mutate({
      id: "mock",
      create: true,
      options: { name: "Mock", command: MOCK_AGENT },
    });
    await page.reload();
    await button(log, "Fork").first().click();
    await menuItem(page, "Mock").click();
    await expect(log.locator(".markdown")).toHaveText(["Reply one."]);
    await sendMessage(page, "recall");
    await expect(log).toContainText("Continued with Mock");
    await expect(log.locator(".markdown").nth(1)).toContainText("Reply one.");
    await button(log, "Undo").click();
    await expect(page.getByText("Mock cannot forget a turn")).toBeVisible();
  });
});

test("the conversation follows a reply until the person scrolls up", async ({ page, ide, model }) => {
  await ide.start();
  const log = conversation(page);
  const parts = (name) =>
    Array.from({ length: 30 }, (_, n) => `## ${name} ${n}\n\n\`\`\`js\nrun(${n});\n\`\`\`\n\n- **item**\n\n`).join("");
  const hold = model.hold();
  model.reply("go on", { text: parts("Early"), hold, rest: parts("Later"), chunkSize: 15, chunkMs: 3 });
  await sendMessage(page, "go on");
  await expect(log.getByRole("heading", { name: "Early 29" })).toBeInViewport();

  await log.hover();
  await page.mouse.wheel(0, -100);
  await expect(button(page, "Jump to latest")).toBeVisible();
  hold.release();
  await expect(log).toContainText("Later 29");
  await expect(log.getByRole("heading", { name: "Early 28" })).toBeInViewport();
  await button(page, "Jump to latest").click();
  await expect(button(log, "Copy reply")).toBeInViewport();
});
