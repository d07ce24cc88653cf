import { setTimeout as delay } from "node:timers/promises";
import { compose } from "./chat-measures";
import { LAST_WORDS, LOUD, script } from "./model";
import { sinceInput, visit } from "./page-probe";
import type { Sight } from "./products/types";
import { PEERS } from "./results";
import { peakRss, type Run, SETTLE_MS, settledPage, withServer } from "./run";
import { stream } from "./session-measures";
import { median } from "./stats";

function openCold(run: Run, url: string, sight: Sight): Promise<number> {
  return median(3, async () => {
    const { page, ms } = await visit(run, url, sight);
    await page.close();
    return ms;
  });
}

export async function longSession(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  if (!parts) return;
  const [session] = await withServer(run, () => stream(run, 1, 40, 0).finally(() => delay(SETTLE_MS / 2)));
  for (const messages of PEERS.includes(run.product.name) ? [1000] : [1000, 10_000]) {
    const url = parts.lengthen(run.site, session?.id ?? "", messages / 2);
    run.record(
      `Open a ${messages.toLocaleString("en")}-message session, cold`,
      await withServer(run, () => openCold(run, url, { selector: parts.log, text: `${LAST_WORDS}${messages / 2}` })),
    );
  }
}

/** A turn in which the agent runs a command that prints 20 MB, and then replies. */
export async function loudTool(run: Run): Promise<void> {
  const { chat: parts } = run.product;
  if (!parts) return;
  await withServer(run, async (server) => {
    const page = await settledPage(run, SETTLE_MS / 2);
    const reply = { selector: parts.log, text: `end${LOUD}` };
    await compose(page, parts.composer, script(LOUD, 5, 0));
    const peak = await peakRss(server, async () => {
      const ms = await sinceInput(page, reply, () => page.keyboard.press("Enter"));
      run.record("A 20 MB tool output: Enter to the reply after it", ms);
    });
    run.record("A 20 MB tool output: peak RSS MiB", peak);
    const url = page.url() + new URL(run.product.pageUrl(run.site)).search;
    await page.close();
    run.record("A 20 MB tool output: open its session, cold", await openCold(run, url, reply));
  });
}
