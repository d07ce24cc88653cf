import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { ECHO_KEY, sinceInput, visit, watch } from "./page-probe";
import { PAUSE_MS, type Run, SETTLE_MS, settledPage, withServer } from "./run";
import { searchApi, searchPage } from "./search-measures";
import { median, now, percentile } from "./stats";
import { PROBES, probePath } from "./workspace";

export async function start(run: Run): Promise<void> {
  run.record("Start to first 200", await median(7, () => withServer(run, async (server) => server.startMs)));
}

export function pageLoad(run: Run): Promise<void> {
  return withServer(run, async (server) => {
    const page = await settledPage(run, 2 * SETTLE_MS);
    run.record("Idle memory with one tab, PSS MiB", server.memory("Pss"));
    run.record("Idle memory with one tab, RSS MiB", server.memory("Rss"));
    await page.close();
    const bytes: number[] = [];
    const ms = await median(5, async () => {
      const cold = await visit(run, run.product.pageUrl(run.site), run.product.usable);
      bytes.push(cold.bytes);
      await cold.page.close();
      return cold.ms;
    });
    run.record("Cold page to usable", ms);
    run.record("Transferred by then, MB", percentile(bytes, 50) / 1e6);
  });
}

export function ide(run: Run): Promise<void> {
  return withServer(run, async () => {
    const page = await settledPage(run);
    await run.product.prepareIde?.(page);
    for (const measure of [files, searchPage, searchApi, terminal, diskWrite]) await measure(run, page);
    await page.close();
  });
}

async function files({ product: { selectors }, record }: Run, page: Page): Promise<void> {
  const found: number[] = [];
  const opened: number[] = [];
  const openedAtOnce: number[] = [];
  for (const [index, { name, marker }] of PROBES.entries()) {
    await page.keyboard.press("Control+p");
    await page.locator(selectors.quickOpenInput).waitFor();
    await delay(PAUSE_MS);
    found.push(
      await sinceInput(page, { selector: selectors.quickOpenOption, text: name }, () => page.keyboard.insertText(name)),
    );
    // A pause lets a product fetch the highlighted file, so every other one is opened without.
    const pauses = index % 2 === 0;
    if (pauses) await delay(PAUSE_MS);
    (pauses ? opened : openedAtOnce).push(
      await sinceInput(page, { selector: selectors.editor, text: marker }, () => page.keyboard.press("Enter")),
    );
    await delay(PAUSE_MS / 5);
  }
  record("Quick open", percentile(found, 50));
  record("Open a file, after a pause", percentile(opened, 50));
  record("Open a file, at once", percentile(openedAtOnce, 50));
}

async function diskWrite({ product: { selectors }, site, record }: Run, page: Page): Promise<void> {
  const path = join(site.folder, probePath(PROBES.length - 1));
  const original = readFileSync(path, "utf8");
  const followed = await median(5, async (round) => {
    await delay(PAUSE_MS);
    let writtenAt = 0;
    const { seen } = await watch(page, [{ selector: selectors.editor, text: `written_${round}` }], () => {
      writtenAt = now();
      writeFileSync(path, `written_${round}\n${original}`);
    });
    return (seen[0] ?? 0) - writtenAt;
  }).finally(() => writeFileSync(path, original));
  record("Disk write to open editor", followed);
}

async function terminal({ product, record }: Run, page: Page): Promise<void> {
  await page.keyboard.press("Control+Backquote");
  await page.locator(product.selectors.terminal).first().waitFor();
  await delay(SETTLE_MS / 2);
  await page.locator(product.selectors.terminal).first().click();
  for (let key = 0; key < 30; key++) {
    await page.keyboard.insertText(ECHO_KEY);
    await delay(60);
  }
  record("Terminal echo at the socket", percentile(await page.evaluate(() => window.probe.echoes), 50));
}
