import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { sinceInput } from "./page-probe";
import { PAUSE_MS, type Run, SETTLE_MS } from "./run";
import { median, now, percentile } from "./stats";
import { searchTerm } from "./workspace";

/** Each search of a run is for another word, so that no product can repeat an answer. */
const ROUNDS = 7;

export async function searchPage({ product, record }: Run, page: Page): Promise<void> {
  const parts = product.searchPage;
  if (!parts) return;
  const search = async (text: string): Promise<number> => {
    await page.keyboard.press("Control+Shift+f");
    await page.locator(parts.input).first().fill("");
    await delay(PAUSE_MS);
    const ms = await sinceInput(page, { selector: parts.results, text }, async () => {
      await page.keyboard.insertText(text);
      if (parts.needsEnter) await page.keyboard.press("Enter");
    });
    await delay(PAUSE_MS / 2);
    return ms;
  };
  const first = await search(searchTerm(2 * ROUNDS));
  await delay(SETTLE_MS);
  record("Search in the page, first match", await median(ROUNDS, (round) => search(searchTerm(round))));
  record("Search in the page, the first after a start", first);
}

export async function searchApi({ product, site, record }: Run): Promise<void> {
  const api = product.searchApi?.(site);
  if (!api) return;
  const firsts: number[] = [];
  const whole = await median(ROUNDS, async (round) => {
    const text = searchTerm(ROUNDS + round);
    await delay(PAUSE_MS / 2);
    const asked = now();
    await api.search(text, (answer) => {
      if (answer.includes(text)) firsts[round] ??= now() - asked;
    });
    if (firsts[round] === undefined) throw new Error(`"${text}" was not found.`);
    return now() - asked;
  }).finally(api.close);
  record("Search by API, first match", percentile(firsts, 50));
  record("Search by API, whole answer", whole);
}
