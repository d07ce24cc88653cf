import { AxeBuilder } from "@axe-core/playwright";
import { type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { startModel } from "@/test/support/model";
import { startServer, type TestServer } from "@/test/support/process";
import { freePort, startProxy } from "@/test/support/proxy";
import type { ScratchOptions } from "@/test/support/workspace";

export { expect };

interface StartOptions extends ScratchOptions {
  /** Start with no provider configured. */
  noModel?: boolean;
  /** Serve as http://ide.test, which is not a secure context. */
  plainHttp?: boolean;
  /** Put `server.proxy` between the browser and the server, to cut or silence the network. */
  proxy?: boolean;
  /** Serve under a path such as `/tools/ide/`. */
  basePath?: string;
  /** Run this installed command in place of the checkout's build. */
  cli?: string;
}

interface Ide {
  /** Starts the built server on a scratch workspace and opens it in `page`, signed in. */
  start(
    options?: StartOptions,
  ): Promise<TestServer & { proxy: Awaited<ReturnType<typeof startProxy>>; publicUrl: string }>;
  /** Opens an address (default: the one `page` shows) in another signed-in browser, under another name. */
  secondBrowser(url?: string, options?: BrowserContextOptions): Promise<Page>;
}

export const test = base.extend<{ model: Awaited<ReturnType<typeof startModel>>; ide: Ide }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    await model.stop();
  },

  ide: async ({ page, browser, model }, use, testInfo) => {
    const cleanUp = [];
    const pageErrors = [];
    const collectErrors = (target) => target.on("pageerror", (error) => pageErrors.push(error.stack ?? error.message));
    collectErrors(page);
    let server;
    await use({
      async start({ noModel, plainHttp, proxy: proxied, basePath = "/", ...scratch } = {}) {
        const port = await freePort();
        const proxy = proxied ? await startProxy(port) : undefined;
        const publicUrl = `http://${plainHttp ? "ide.test" : "127.0.0.1"}:${proxy?.port ?? port}${basePath}`;
        const args = plainHttp || proxied || basePath !== "/" ? ["--base-url", publicUrl] : [];
        server = await startServer({ ...scratch, port, args, env: { ...(noModel ? {} : model.env), ...scratch.env } });
        cleanUp.push(server.dispose, () => proxy?.close());
        await page.goto(server.link);
        await expect(page.getByRole("button", { name: "Settings", exact: true })).toBeVisible();
        return { ...server, proxy, publicUrl };
      },
      async secondBrowser(url = page.url(), options = {}) {
        const context = await browser.newContext(options);
        cleanUp.unshift(() => context.close());
        await context.addInitScript(() => localStorage.setItem("authorName", "Teammate"));
        const other = collectErrors(await context.newPage());
        const address = new URL(url);
        address.searchParams.set("token", server.token);
        await other.goto(address.href);
        return other;
      },
    });
    if (testInfo.status !== testInfo.expectedStatus && server?.output())
      console.log(`Server log:\n${server.output().slice(-3000)}`);
    for (const step of cleanUp) await step();
    expect(pageErrors, "uncaught errors in the page").toEqual([]);
  },
});

/** Types a message into the composer and sends it. */
export async function sendMessage(page: Page, text: string) {
  const box = page.getByRole("textbox", { name: "Message", exact: true });
  await box.fill(text);
  await box.press("Enter");
}

export function conversation(page: Page) {
  return page.getByRole("log", { name: "Conversation" });
}

export async function expectAccessible(page: Page) {
  // A colour caught halfway through a transition would fail the contrast check.
  await page.evaluate(() => {
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
  });
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`))).toEqual([]);
}
