import { expect, onTestFinished, test, vi } from "vitest";
import { Pacer } from "./pacer";

test("text goes out at once on a quiet server, and in turn on a busy one", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let load = 0;
  const pacer = new Pacer(() => load);
  const flushed = [];
  const sessions = Array.from({ length: 100 }, (_, n) => ({ flush: () => flushed.push(n) && 5 }));
  pacer.request(sessions[7]);
  expect(flushed.splice(0)).toEqual([7]);

  /** Every session always has more to send. Returns how many the last tick served. */
  function stream(ticks) {
    let before = 0;
    for (let tick = 0; tick < ticks; tick++) {
      for (const session of sessions) pacer.request(session);
      before = flushed.length;
      vi.advanceTimersToNextTimer();
    }
    return flushed.length - before;
  }
  const quiet = stream(10);
  expect(flushed.slice(0, 100)).toEqual([...sessions.keys()]);
  load = 1;
  const busy = stream(200);
  expect(busy).toBeGreaterThan(0);
  expect(busy).toBeLessThan(quiet / 4);
  expect(new Set(flushed.slice(-150)).size).toBe(100);
  load = 0.3;
  expect(stream(100)).toBe(quiet);
  vi.runAllTimers();
  expect(vi.getTimerCount()).toBe(0);
});
