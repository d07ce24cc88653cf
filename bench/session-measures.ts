import { STAMP, script } from "./model";
import { type Run, withServer } from "./run";
import { now, percentile } from "./stats";

/** Starts sessions all at once, and resolves to their ids and times to first token once all have ended. */
export async function stream(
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

export async function manySessions(run: Run): Promise<void> {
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

export async function manyViewers(run: Run): Promise<void> {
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
