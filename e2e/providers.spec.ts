import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { openChat } from "@/test/support/chat";
import { startServer } from "@/test/support/process";
import { createScratch, packageRoot } from "@/test/support/workspace";
import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

const KEY = "the-right-key";

test("a first run goes from a bad key to a reply, and the provider can then be managed", async ({
  page,
  ide,
  model,
}) => {
  const gateway = createServer((request, response) => {
    if (request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(401).end();
    if (request.method === "GET") return response.end('{"data":[{"id":"claude-sonnet-4-5"},{"id":"tiny:1b"}]}');
    const init = { method: "POST", body: request, duplex: "half" };
    void fetch(model.url + request.url, init).then(async (reply) => response.end(await reply.text()));
  });
  await once(gateway.listen(0, "127.0.0.1").unref(), "listening");
  const received = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(String(payload))));
  await ide.start({ noModel: true });

  const firstRun = page.getByRole("region", { name: "Connect a model" });
  await firstRun.getByLabel("API key").fill("AIza-not-sent");
  await expect(firstRun.getByLabel("Provider")).toHaveValue("google");
  await firstRun.getByLabel("Provider").selectOption("custom");
  await firstRun.getByLabel("Address").fill(`127.0.0.1:${(gateway.address() as AddressInfo).port}`);
  await firstRun.getByRole("button", { name: "Connect" }).click();
  await expect(firstRun.getByRole("alert")).toHaveText("OpenAI-compatible rejected the API key.");
  await expectAccessible(page);
  await firstRun.getByLabel("API key").fill(KEY);
  await firstRun.getByLabel("API key").press("Enter");
  await expect(firstRun).toBeHidden();

  model.reply("hello", "Hello from the model");
  await sendMessage(page, "hello");
  await expect(conversation(page)).toContainText("Hello from the model");

  await page.getByRole("button", { name: "Settings", exact: true }).click();
  await page.getByRole("tab", { name: "Models" }).click();
  const card = page.getByRole("article", { name: "OpenAI-compatible" });
  await card.getByRole("button", { name: "Test" }).click();
  await expect(card.getByText("Connected")).toBeVisible();
  await card.getByRole("button", { name: "Models (2)" }).click();
  await expect(card.getByRole("row", { name: /claude-sonnet-4-5/ })).toContainText("200K$3.00$15.00");
  await card.getByRole("button", { name: "Edit tiny:1b" }).click();
  await page.getByLabel("Context window").fill("16000");
  await page.getByLabel("Context window").press("Enter");
  await expect(card.getByRole("row", { name: /tiny:1b/ })).toContainText("16K");
  await page.getByLabel("Small model").selectOption("custom:tiny:1b");
  await expectAccessible(page);

  await card.getByRole("button", { name: "Edit", exact: true }).click();
  await card.getByLabel("Address").fill(model.url);
  await card.getByRole("button", { name: "Test and save" }).click();
  await expect(card.getByRole("alert")).toContainText("Enter the key again");
  await expect(page.getByLabel("Small model")).toHaveValue("custom:tiny:1b");

  await card.getByRole("button", { name: "Remove" }).click();
  await page
    .getByRole("dialog", { name: /^Remove/ })
    .getByRole("button", { name: "Remove" })
    .click();
  await expect(card).toBeHidden();
  expect(received.join()).toContain("tiny:1b");
  expect(received.join()).not.toContain(KEY);
  gateway.close();
});

test("the demo says that it is scripted, fixes a real test, and leaves nothing behind", async ({ page }) => {
  const scratch = createScratch();
  const demo = spawn(process.execPath, ["--import", "tsx", "scripts/demo.ts", "--no-open"], {
    cwd: packageRoot,
    env: scratch.env,
  });
  let output = "";
  demo.stdout.on("data", (chunk) => {
    output += chunk;
  });
  try {
    await expect.poll(() => output).toMatch(/SCRIPTED[\s\S]*token=/);
    await page.goto(/http\S+/.exec(output)[0]);
    await sendMessage(page, "What is the weather?");
    await expect(conversation(page)).toContainText(/Scripted demo.*I know one task.*install an agent/s);

    await sendMessage(page, "Fix the failing test");
    const allow = page.getByRole("button", { name: "Allow", exact: true });
    await expect(allow).toBeVisible();
    await allow.click();
    await expect(conversation(page)).toContainText("npm test");
    await allow.click();
    await expect(conversation(page)).toContainText(/All 4 tests pass.*undo this turn/s);
  } finally {
    demo.kill();
    await once(demo, "exit");
    scratch.remove();
  }
  expect(existsSync(/is serving (.+)/.exec(output)[1])).toBe(false);
});

test("after kill -9 in the middle of a call, the model gets no call without a result", async ({ model }) => {
  const server = await startServer({ env: model.env, files: { "hang.sh": "touch started; sleep 600" } });
  try {
    const before = openChat(server, { mode: "autonomous" });
    model.reply("first", { tools: [{ name: "list_files", input: {} }] }, "Listed");
    model.reply("second", { tools: [{ name: "bash", input: { command: "sh hang.sh" } }] });
    model.reply("third", "Still here");
    await before.say("first");
    await before.send("second");
    await expect.poll(() => existsSync(join(server.folder, "started"))).toBe(true);
    await server.restart();

    expect((await before.say("third")).outcome).toEqual({ reason: "completed" });
    const { messages, prompt } = model.requests().at(-1);
    expect(messages.flatMap(({ toolCalls }) => toolCalls)).toEqual(["list_files"]);
    expect(messages.filter(({ role }) => role === "tool")).toHaveLength(1);
    expect(prompt).toMatch(/second.*sh hang\.sh.*interrupted.*third/s);
  } finally {
    await server.dispose();
  }
});
