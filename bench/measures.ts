import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import { STAMP, script } from "./model";
import { ECHO_KEY, sinceInput, visit, watch } from "./page-probe";
import type { Product, Site } from "./products/types";
import { type RunningServer, startProduct } from "./server";
import { median, now, percentile } from "./stats";
import { PROBES, probePath } from "./workspace";

/** Time for a page to finish what it does after becoming usable, and the pause between a person's actions. */
const SETTLE_MS = 4000;
const PAUSE_MS = 500;

export interface Run {
  product: Product;
  site: Site;
  browser: Browser;
  record(measure: string, value: number): void;
}

async function withServer<T>({ product, site }: Run, work: (server: RunningServer) => Promise<T>): Promise<T> {
  const server = await startProduct(product, site);
  return work(server).finally(server.stop);
}

async function settledPage({ product, site, browser }: Run, settleMs = SETTLE_MS): Promise<Page> {
  const { page } = await visit(browser, product.pageUrl(site), product.usable);
  await delay(settleMs);
  return page;
}

async function start(run: Run): Promise<void> {
  run.record("Start to first 200", await median(5, () => withServer(run, async (server) => server.startMs)));
}

function pageLoad(run: Run): Promise<void> {
  return withServer(run, async (server) => {
    const page = await settledPage(run, 2 * SETTLE_MS);
    run.record("Idle memory with one tab, PSS MiB", server.memory("Pss"));
    await page.close();
    const bytes: number[] = [];
    const ms = await median(3, async () => {
      const cold = await visit(run.browser, run.product.pageUrl(run.site), run.product.usable);
      bytes.push(cold.bytes);
      await cold.page.close();
      return cold.ms;
    });
    run.record("Cold page to usable", ms);
    run.record("Transferred by then, MB", percentile(bytes, 50) / 1e6);
  });
}

function ide(run: Run): Promise<void> {
  return withServer(run, async () => {
    const page = await settledPage(run);
    await run.product.prepareIde?.(page);
    for (const measure of [files, search, terminal]) await measure(run, page);
    await page.close();
  });
}

async function files({ product: { selectors }, site, record }: Run, page: Page): Promise<void> {
  const found: number[] = [];
  const opened: number[] = [];
  for (const { name, marker } of PROBES) {
    await page.keyboard.press("Control+p");
    await page.locator(selectors.quickOpenInput).waitFor();
    await delay(PAUSE_MS);
    found.push(
      await sinceInput(page, { selector: selectors.quickOpenOption, text: name }, () => page.keyboard.insertText(name)),
    );
    await delay(PAUSE_MS);
    opened.push(
      await sinceInput(page, { selector: selectors.editor, text: marker }, () => page.keyboard.press("Enter")),
    );
    await delay(PAUSE_MS);
  }
  record("Quick open", percentile(found, 50));
  record("Open a file", percentile(opened, 50));

  const path = join(site.folder, probePath(PROBES.length - 1));
  const original = readFileSync(path, "utf8");
  const followed = await median(5, async (round) => {
    await delay(2 * PAUSE_MS);
    let writtenAt = 0;
    const { seen } = await watch(page, [{ selector: selectors.editor, text: `written_${round}` }], () => {
      writtenAt = now();
      writeFileSync(path, `written_${round}\n${original}`);
    });
    return (seen[0] ?? 0) - writtenAt;
  }).finally(() => writeFileSync(path, original));
  record("Disk write to open editor", followed);
}

async function search({ product, site, record }: Run, page: Page): Promise<void> {
  const how = product.search;
  const ms = await median(5, async (round) => {
    const marker = PROBES[round]?.marker ?? "";
    await delay(PAUSE_MS);
    if ("path" in how) {
      const asked = now();
      if (!(await (await fetch(site.url + how.path(site, marker))).text()).includes(marker))
        throw new Error("No match.");
      return now() - asked;
    }
    await page.keyboard.press("Control+Shift+f");
    await page.locator(how.input).first().fill("");
    await delay(PAUSE_MS);
    return sinceInput(page, { selector: how.results, text: marker }, async () => {
      await page.keyboard.insertText(marker);
      if (how.needsEnter) await page.keyboard.press("Enter");
    });
  });
  record("Full-text search, first match", ms);
}

async function terminal({ product, record }: Run, page: Page): Promise<void> {
  await page.keyboard.press("Control+Backquote");
  await page.locator(product.selectors.terminal).first().waitFor();
  await delay(SETTLE_MS);
  await page.locator(product.selectors.terminal).first().click();
  for (let key = 0; key < 30; key++) {
    await page.keyboard.insertText(ECHO_KEY);
    await delay(60);
  }
  record("Terminal echo, p50", percentile(await page.evaluate(() => window.probe.echoes), 50));
}

async function chat(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  if (!parts) return;
  const say = async (page: Page, tag: string, chunks = 5, perSecond = 0): Promise<number[]> => {
    const message = script(tag, chunks, perSecond);
    await page.locator(parts.composer).first().click();
    await page.keyboard.insertText(message);
    await delay(PAUSE_MS);
    const sights = [
      { selector: parts.bubble, text: message },
      { selector: parts.log, text: `reply${tag}` },
    ];
    const { input, seen } = await watch(page, sights, () => page.keyboard.press("Enter"));
    await page.getByText(`end${tag}`).waitFor({ timeout: 120_000 });
    await delay(2 * PAUSE_MS);
    return seen.map((at) => at - input);
  };
  const report = (kind: string, turns: number[][]): void => {
    run.record(
      `Enter to own bubble, ${kind}`,
      percentile(
        turns.map(([bubble = 0]) => bubble),
        50,
      ),
    );
    run.record(
      `Enter to first token, ${kind}`,
      percentile(
        turns.map(([, token = 0]) => token),
        50,
      ),
    );
  };
  await withServer(run, async () => {
    const fresh: number[][] = [];
    const warm: number[][] = [];
    for (let round = 0; round < 3; round++) {
      const page = await settledPage(run, SETTLE_MS / 2);
      fresh.push(await say(page, `n${round}`));
      for (const tag of ["a", "b"]) warm.push(await say(page, `${tag}${round}`));
      if (round === 2) {
        const lags = await page.evaluateHandle(collectLags, STAMP.source);
        await say(page, "fast", 1000, 200);
        run.record("Chunk to DOM at 200 a second, p95", percentile(await lags.jsonValue(), 95));
      }
      await page.close();
    }
    report("new session", fresh);
    report("warm session", warm);
  });
}

/** Runs in the page. Notes how old each chunk's stamp is when it first enters the DOM. */
function collectLags(stamp: string): number[] {
  const lags: number[] = [];
  const since = performance.timeOrigin + performance.now();
  const seen = new Set<number>();
  new MutationObserver((records) => {
    const at = performance.timeOrigin + performance.now();
    const changed = records.flatMap((record) =>
      record.type === "characterData" ? [record.target] : [...record.addedNodes],
    );
    for (const node of changed) {
      for (const [, time] of node.textContent?.matchAll(new RegExp(stamp, "g")) ?? []) {
        if (Number(time) > since && !seen.has(Number(time))) lags.push(at - Number(time));
        seen.add(Number(time));
      }
    }
  }).observe(document, { subtree: true, childList: true, characterData: true });
  return lags;
}

/** Starts sessions all at once, and resolves to their ids and times to first token once all have ended. */
async function stream(
  run: Run,
  count: number,
  chunks: number,
  perSecond: number,
): Promise<{ id: string; ms: number }[]> {
  const api = await run.product.chat?.api(run.site);
  if (!api) return [];
  const one = async (tag: string): Promise<{ id: string; ms: number }> => {
    const sent = now();
    let ms = 0;
    let finish = (): void => {};
    const ended = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const id = await api.start(script(tag, chunks, perSecond), (text) => {
      if (!ms && text.includes(`reply${tag}`)) ms = now() - sent;
      if (text.includes(`end${tag}`)) finish();
    });
    await ended;
    return { id, ms };
  };
  return Promise.all(Array.from({ length: count }, (_, n) => one(`s${n}`))).finally(api.close);
}

async function longSession(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  if (!parts) return;
  const [session] = await withServer(run, () => stream(run, 1, 40, 0).finally(() => delay(SETTLE_MS)));
  for (const messages of [1000, 10_000]) {
    const url = parts.lengthen(run.site, session?.id ?? "", messages / 2);
    const open = async (): Promise<number> => {
      const { page, ms } = await visit(run.browser, url, { selector: parts.log, text: "ends0" });
      await page.close();
      return ms;
    };
    run.record(
      `Open a ${messages.toLocaleString("en")}-message session, cold`,
      await withServer(run, () => median(3, open)),
    );
  }
}

async function manySessions(run: Run): Promise<void> {
  if (!run.product.chat) return;
  await withServer(run, async (server) => {
    await stream(run, 1, 5, 0);
    let peak = 0;
    const sampler = setInterval(() => {
      peak = Math.max(peak, server.memory("Rss"));
    }, 500);
    const sessions = await stream(run, 100, 400, 20).finally(() => clearInterval(sampler));
    run.record(
      "100 streaming sessions: first token p95",
      percentile(
        sessions.map(({ ms }) => ms),
        95,
      ),
    );
    run.record("100 streaming sessions: peak RSS MiB", peak);
  });
}

async function manyViewers(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  const follow = parts?.watch;
  if (!parts || !follow) return;
  await withServer(run, async () => {
    await stream(run, 1, 5, 0);
    const api = await parts.api(run.site);
    const id = await api.start(script("v", 2000, 200), () => {});
    const lags: number[] = [];
    const view = (): Promise<() => void> =>
      new Promise((resolve) => {
        // What a viewer is sent first is history, and not a delay.
        let joinedAt: number | undefined;
        const leave = follow(run.site, id, (text) => {
          const at = now();
          joinedAt ??= at;
          for (const [, time] of text.matchAll(STAMP)) if (Number(time) > joinedAt) lags.push(at - Number(time));
          if (text.includes("endv")) resolve(leave);
        });
      });
    for (const leave of [api.close, ...(await Promise.all(Array.from({ length: 50 }, view)))]) leave();
    run.record("50 viewers: chunk to socket at 200 a second, p95", percentile(lags, 95));
  });
}

export const MEASURES: Record<string, (run: Run) => Promise<void>> = {
  start,
  page: pageLoad,
  ide,
  chat,
  long: longSession,
  many: manySessions,
  viewers: manyViewers,
};
