import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { STAMP, script } from "./model";
import { watch } from "./page-probe";
import { PAUSE_MS, type Run, SETTLE_MS, settledPage, withServer } from "./run";
import { percentile } from "./stats";

export async function compose(page: Page, composer: string, message: string): Promise<void> {
  await page.locator(composer).first().click();
  await page.keyboard.insertText(message);
  await delay(PAUSE_MS);
}

export async function chat(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  if (!parts) return;
  const say = async (page: Page, tag: string, chunks = 5, perSecond = 0): Promise<number[]> => {
    const message = script(tag, chunks, perSecond);
    await compose(page, parts.composer, message);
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
