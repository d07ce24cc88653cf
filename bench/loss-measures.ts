import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { startProxy } from "@/test/support/proxy";
import { compose } from "./chat-measures";
import { COUNT, COUNTING, script } from "./model";
import { PAUSE_MS, type Run, settledPage } from "./run";
import { startProduct } from "./server";

const PER_SECOND = 40;
/** Long enough never to end by itself, since the end of a reply may repair what a fault did. */
const CHUNKS = 60 * PER_SECOND;
const SHOWN_BEFORE_FAULT = 60;
const DROP_MS = 2000;
/** How long a page that is back has to fill in what it missed. */
const GRACE_MS = 1500;

/** Breaks a reply in three ways, each in a session of its own, and counts the chunks missing from the page. */
export async function lostText(run: Run): Promise<void> {
  const { product, site } = run;
  const parts = product.chat;
  if (!parts) return;
  let server = await startProduct(product, site);
  const proxy = await startProxy(site.port);
  const shown = async (page: Page): Promise<number[]> =>
    [...(await page.locator(parts.log).allTextContents()).join().matchAll(COUNT)].map(([, index]) => Number(index));
  const untilBeyond = async (page: Page, index: number): Promise<void> => {
    while (Math.max(...(await shown(page))) <= index) await delay(50);
  };

  /** `fault` resolves when the page is back. It is given the newest chunk that had shown. */
  async function lostTo(name: string, fault: (page: Page, newest: number) => Promise<unknown>): Promise<void> {
    const page = await settledPage({ ...run, site: { ...site, url: `http://127.0.0.1:${proxy.port}/` } }, PAUSE_MS);
    await compose(page, parts?.composer ?? "", script(COUNTING, CHUNKS, PER_SECOND));
    await page.keyboard.press("Enter");
    await untilBeyond(page, SHOWN_BEFORE_FAULT);
    const newest = Math.max(...(await shown(page)));
    await fault(page, newest);
    await delay(GRACE_MS);
    const after = new Set(await shown(page));
    run.record(`Chunks of a reply lost to ${name}`, Math.max(newest, ...after) + 1 - after.size);
    await page.close();
  }

  try {
    await lostTo("a reload", async (page, newest) => {
      await page.reload();
      await untilBeyond(page, newest);
    });
    await lostTo("a socket drop", async (page, newest) => {
      proxy.cut();
      await delay(DROP_MS);
      proxy.restore();
      await untilBeyond(page, newest + (DROP_MS / 1000) * PER_SECOND);
    });
    await lostTo("kill -9", async (page) => {
      await server.kill();
      server = await startProduct(product, site);
      await page.reload();
      await page.locator(parts.bubble).getByText(`script ${COUNTING}`).first().waitFor();
    });
  } finally {
    proxy.close();
    await server.stop();
  }
}
