import { existsSync } from "node:fs";
import { join } from "node:path";
import { openChat } from "@/test/support/chat";
import { packageRoot } from "@/test/support/workspace";
import { conversation, expect, sendMessage, test } from "./fixtures";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });

test("a request outlasts a reload, and Allow after a Stop elsewhere runs nothing", async ({ page, ide, model }) => {
  const server = await ide.start({ proxy: true });
  const request = page.getByRole("region", { name: "Permission request" });
  model.reply("make it", { tools: [{ name: "bash", input: { command: "touch made" } }] });
  model.reply("go on", "Going on.");
  await sendMessage(page, "make it");
  await expect(request).toBeVisible();
  await page.reload();
  await expect(request).toContainText("touch made");

  const deliver = server.proxy.stall();
  const elsewhere = openChat(server, {}, page.url().split("/s/")[1]);
  await elsewhere.stop();
  await elsewhere.until(({ head }) => head.phase === "idle");
  await button(request, "Allow").click();
  deliver();
  await expect(conversation(page)).toContainText("Request cancelled");
  await sendMessage(page, "go on");
  await expect(conversation(page)).toContainText("Going on.");
  expect(existsSync(join(server.folder, "made"))).toBe(false);
});

test("after a minute of silence every chunk and a message arrive once, with no reload", async ({
  page,
  ide,
  model,
}) => {
  await page.clock.install();
  const server = await ide.start({ proxy: true });
  const chunks = Array.from({ length: 200 }, (_, n) => `n${String(n).padStart(3, "0")} `);
  const hold = model.hold();
  model.reply("count", { text: chunks.slice(0, 100).join(""), hold, rest: chunks.slice(100).join(""), chunkSize: 5 });
  model.reply("meanwhile", "Heard.");
  const log = conversation(page);
  await sendMessage(page, "count");
  await expect(log).toContainText("n099");

  server.proxy.silence();
  hold.release();
  await sendMessage(page, "meanwhile");
  for (let seconds = 0; seconds < 60; seconds += 5) await page.clock.fastForward(5000);
  await expect(page.getByText("Not sent yet")).toBeVisible();
  server.proxy.restore();
  await expect(log.locator(".markdown")).toHaveText([chunks.join(""), "Heard."]);
  expect(model.requests("meanwhile")).toHaveLength(1);
});

test("typing goes on through a flood of tool calls, whose large parts stay out of the page", async ({ page, ide }) => {
  const server = await ide.start();
  const options = { name: "Flood", command: "node", args: [join(packageRoot, "test/agents/flood-agent.mjs")] };
  await server.api.hostedAgents.save.mutate({ id: "flood", create: true, options });
  await button(page, /^Agent: /).click();
  await page.getByRole("menuitemradio", { name: "Flood" }).click();
  const browser = await page.context().newCDPSession(page);
  async function heldMegabytes() {
    await browser.send("HeapProfiler.collectGarbage");
    return (await browser.send("Runtime.getHeapUsage")).usedSize / 2 ** 20;
  }
  const before = await heldMegabytes();

  const log = conversation(page);
  const typed = "typed while it all arrives";
  await sendMessage(page, "flood");
  await expect(log).toContainText("Read file");
  await composer(page).pressSequentially(typed);
  for (const step of [() => {}, () => page.reload()]) {
    await step();
    await expect(log.getByText("The very end.")).toBeVisible();
    await expect(composer(page)).toHaveValue(typed);
    expect(await log.locator("*").count()).toBeLessThan(2000);
    // The one output would take as much.
    expect((await heldMegabytes()) - before).toBeLessThan(20);
  }
});

test("sessions can be switched, and others go on working, while two terminals flood", async ({ page, ide }) => {
  const server = await ide.start();
  const [sessionId] = await Promise.all(
    ["Walruses", "Puffins"].map(async (title) => {
      const chat = openChat(server);
      await chat.say(`about ${title}`);
      await server.api.sessions.rename.mutate({ sessionId: chat.sessionId, title });
      return chat.sessionId;
    }),
  );
  await button(page, "Session history").click();
  const screen = page.locator(".xterm-rows");
  const input = page.getByRole("textbox", { name: "Terminal input" });
  for (const [index, keys] of ["Control+Backquote", "Control+Shift+Backquote"].entries()) {
    await page.keyboard.press(keys);
    const tabs = page.getByRole("tablist", { name: "Terminals" }).getByRole("tab");
    await expect(tabs.nth(index)).toHaveAttribute("aria-selected", "true");
    await expect(input).toBeFocused();
    await page.keyboard.insertText("PS1='ready> '; while seq 1 2000000; do :; done");
    await page.keyboard.press("Enter");
    await expect(screen).toContainText(/\d{40}/);
  }
  for (const title of ["Walruses", "Puffins", "Walruses", "Puffins"]) {
    await page.getByRole("complementary").getByText(title, { exact: true }).click();
    await expect(conversation(page)).toContainText(`about ${title}`);
  }
  expect((await openChat(server, {}, sessionId).say("from someone else")).outcome).toEqual({ reason: "completed" });
  await input.press("Control+C");
  await expect(screen).toContainText("ready>");
});
