import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Cluster, startCluster } from "@/test/support/cluster";
import { foundTeam } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { expectText, openInTree, typeAfter } from "./editor-helpers";
import { test as base, conversation, expect, expectAccessible, sendMessage } from "./fixtures";

const NO_ROOM = "0/3 nodes are available: 3 Insufficient memory.";
const button = (within, name) => within.getByRole("button", { name, exact: true });

let cluster: Cluster;

/** The built server on PostgreSQL, under the chart's own account, with `page` signed in as its admin. */
const test = base.extend<{ team }>({
  team: async ({ page, model }, use) => {
    const site = await cluster.install();
    const [env, files] = [{ ...model.env, ...site.env }, { "a.txt": "answer 41\n" }];
    const server = await startServer({ args: ["--team"], env, postgres: true, git: true, files });
    const { admin, disconnectAll } = await foundTeam(server.url);
    disconnectAll();
    const [name, value] = admin.cookie.split("=");
    await page.context().addCookies([{ name, value, url: server.url }]);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use({ site, server, volume: async () => (await site.claims())[0].metadata.name });
    await server.dispose();
    await site.remove();
    expect(errors).toEqual([]);
  },
});

test.skip(process.platform !== "linux", "The stand-in for the kubelet needs Linux");
test.beforeAll(async () => {
  cluster = await startCluster();
});
test.afterAll(() => cluster.stop());

test("the main job in a pod, between a wait for a node and an eviction", async ({ page, model, team }) => {
  const { site, server, volume } = team;
  const onVolume = async (path) => readFileSync(join(site.kubelet.claimFolder(await volume()), "files", path), "utf8");
  const chat = conversation(page);

  await test.step("wait for a node", async () => {
    site.kubelet.unschedulable(NO_ROOM);
    await page.goto(server.url);
    await expect(page.getByRole("status").filter({ hasText: "No node can take" })).toContainText(NO_ROOM);
    site.kubelet.unschedulable(null);
  });

  await test.step("edit, save and run", async () => {
    await openInTree(page, "a.txt");
    await typeAfter(page, "answer", " is mine");
    await page.keyboard.press("ControlOrMeta+s");
    await expect.poll(() => onVolume("a.txt")).toBe("answer 41 is mine\n");
    await page.keyboard.press("Control+Backquote");
    await expect(page.locator(".xterm-rows")).toContainText(/[$#]/);
    await page.keyboard.type("git status --short; echo $((6*7)) > made.txt\n");
    await expect(page.locator(".xterm-rows")).toContainText("M a.txt");
    await expect(page.getByRole("treeitem", { name: "made.txt" })).toBeVisible();
  });

  await test.step("ask the agent, and approve", async () => {
    model.reply(
      "fix the answer",
      { tools: [{ name: "read_file", input: { path: "a.txt" } }] },
      { tools: [{ name: "edit_file", input: { path: "a.txt", old_string: "41", new_string: "42" } }] },
      "It is 42 now.",
    );
    await sendMessage(page, "fix the answer");
    await button(chat, "Allow").click();
    await expect(chat).toContainText("It is 42 now.");
    await expectText(page, "answer 42 is mine\n");
    expect([await onVolume("a.txt"), server.read("a.txt")]).toEqual(["answer 42 is mine\n", "answer 41\n"]);
  });

  await test.step("be evicted, and go on", async () => {
    await site.kubelet.evict(await volume());
    await expect(page.getByRole("status").filter({ hasText: "Saved files are kept" })).toContainText("was evicted");
    await button(page, "Dismiss").click();
    await typeAfter(page, "answer", " still");
    await page.keyboard.press("ControlOrMeta+s");
    await expect.poll(() => onVolume("a.txt")).toBe("answer 42 is mine still\n");
  });
});

test("a pod that cannot start is explained and retried, and a workspace is made and deleted", async ({
  page,
  team,
}) => {
  const { site, server, volume } = team;
  const file = page.getByRole("treeitem", { name: "a.txt" });
  await page.goto(server.url);
  await expect(file).toBeVisible();
  await sendMessage(page, "hello");
  await expect(conversation(page)).toContainText("Noted.");

  await site.setQuota({ pods: "0" });
  await site.kubelet.oomKill(await volume());
  const alert = page.getByRole("alert").filter({ has: button(page, "Retry"), hasText: "exceeded quota" });
  await expect(alert).toBeVisible();
  await page.reload();
  await expect(conversation(page)).toContainText("Noted.");
  await expect(alert).toBeVisible();
  await expectAccessible(page);
  await site.setQuota({ pods: "5" });
  // On a slow machine the server's own next try comes first, and takes the button away.
  await button(alert, "Retry").evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
  await expect(file).toBeVisible();

  await page.getByRole("button", { name: "Workspace project" }).click();
  await page.getByRole("menuitem", { name: "New workspace" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Second");
  await button(page, "Create").click();
  await page.getByRole("button", { name: "Workspace Second" }).click();
  await page.getByRole("menuitem", { name: "Delete workspace" }).click();
  await page.getByLabel("Type the workspace's name").fill("Second");
  await button(page, "Delete the volume").click();
  await expect(page.getByRole("button", { name: "Workspace project" })).toBeVisible();
  await expect.poll(async () => (await site.claims()).length).toBe(1);
});
