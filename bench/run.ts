import { setTimeout as delay } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import { visit } from "./page-probe";
import type { Product, Site } from "./products/types";
import { type RunningServer, startProduct } from "./server";

/** Time for a page to finish what it does after becoming usable, and the pause between a person's actions. */
export const SETTLE_MS = 4000;
export const PAUSE_MS = 500;

export interface Run {
  product: Product;
  site: Site;
  browser: Browser;
  record(measure: string, value: number): void;
}

export async function withServer<T>({ product, site }: Run, work: (server: RunningServer) => Promise<T>): Promise<T> {
  const server = await startProduct(product, site);
  return work(server).finally(server.stop);
}

export async function settledPage(run: Run, settleMs = SETTLE_MS): Promise<Page> {
  const { page } = await visit(run, run.product.pageUrl(run.site), run.product.usable);
  await delay(settleMs);
  return page;
}

/** The most memory that the server holds during `work`, in MiB. */
export async function peakRss(server: RunningServer, work: () => Promise<unknown>): Promise<number> {
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, server.memory("Rss"));
  }, 100);
  await work().finally(() => clearInterval(sampler));
  return Math.max(peak, server.memory("Rss"));
}
