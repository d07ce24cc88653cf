import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const call = (name, input) => ({ tools: [{ name, input }], usage: { input: 9000, output: 300 } });

test("sub-agents show as a tree, and one prompt goes to several agents", async ({ page, ide, model }) => {
  const server = await ide.start({ git: true, files: { "greet.js": "export const greeting = 'hi';\n" } });
  model.reply(
    "Split the work",
    call("create_sub_session", { task_description: "Write the release notes" }),
    call("create_sub_session", { task_description: "Survey the tests", agent_type: "researcher" }),
    "Both are under way.",
  );
  model.reply(
    "\nWrite the release notes",
    call("write_file", { path: "NOTES.md", content: "# 1.0\n" }),
    "Wrote **NOTES.md**.",
  );
  model.reply("\nSurvey the tests", { text: "Reading…", hold: model.hold() });
  await sendMessage(page, "Split the work");
  await page.getByRole("button", { name: "Session history" }).click();

  const panel = page.getByRole("region", { name: "Sub-agents" });
  const list = page.getByRole("region", { name: "Sessions" });
  await expect(panel.getByRole("listitem")).toHaveText([/release notes.*Needs your answer/, /Survey.*Working/]);
  await expect(list.getByRole("link")).toHaveText([/./, /release notes/, /Survey/]);
  await panel.getByRole("button", { name: "Stop Survey the tests" }).click();
  await panel.getByRole("button", { name: /^Write the release notes/ }).click();
  await expect(conversation(page).getByRole("article", { name: "Parent agent" })).toBeVisible();
  await conversation(page)
    .getByRole("button", { name: /^Allow/ })
    .first()
    .click();
  await page.getByRole("button", { name: /^Sub-agent of/ }).click();
  await expect(conversation(page).getByRole("article", { name: /^Sub-agent: Write/ })).toContainText("Wrote NOTES.md");
  await expect(panel.getByRole("listitem")).toHaveText([/Finished.*\$/, /Stopped/]);

  const greetings = ["hello", "good day"];
  const write = () =>
    call("write_file", { path: "polite.js", content: `export const greeting = '${greetings.shift()}';\n` });
  model.reply("Add a polite greeting", write, "Added `polite.js`.");
  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name: "Send one prompt to several agents" }).click();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Add a polite greeting");
  await page.getByRole("button", { name: "Send to 2 agents" }).click();
  const columns = page.getByRole("dialog", { name: "Compare results" }).getByRole("region");
  await expect(columns).toHaveText([/Finished.*Cost\$.*polite.js/s, /Finished.*Cost\$.*polite.js/s]);
  await expect(columns.filter({ hasText: "good day" })).toHaveCount(1);
  await expectAccessible(page);
  await columns.filter({ hasText: "good day" }).getByRole("button", { name: "Keep this one" }).click();
  await page.getByRole("button", { name: "Keep and merge" }).click();
  await expect(page.getByText("Merged into your files", { exact: true })).toBeVisible();
  expect(server.read("polite.js")).toContain("good day");
  await expect(list.getByRole("link", { name: /Worktree/ })).toHaveCount(1);

  await page.getByRole("button", { name: "Settings", exact: true }).click();
  await page.getByRole("tab", { name: "Agents", exact: true }).click();
  await page.getByLabel("Sub-agents work in").selectOption("copy");
  await expect.poll(async () => (await server.api.subSessions.settings.query()).workspace).toBe("copy");
  await page.keyboard.press("Escape");

  // A sub-agent in a copy, cut short by kill -9.
  const draft = call("write_file", { path: "DRAFT.md", content: "Half done\n" });
  const hold = model.hold();
  model.reply("One more", call("create_sub_session", { task_description: "Draft a guide" }), "Started.");
  model.reply("\nDraft a guide", draft, { text: "Going on…", hold });
  await server.api.sessions.configure.mutate({
    sessionId: page.url().split("/").at(-1),
    config: { mode: "accept_edits" },
  });
  await sendMessage(page, "One more");
  await hold.reached;
  await expect(conversation(page)).toContainText("Started.");
  await server.restart();
  await expect(page.getByText(/was interrupted by a restart/)).toBeVisible();
  await panel.getByRole("button", { name: "Review the changes of Draft a guide" }).click();
  await expect(page.getByRole("dialog")).toContainText("Half done");
  await page.getByRole("button", { name: "Merge back" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(server.read("DRAFT.md")).toBe("Half done\n");
});
