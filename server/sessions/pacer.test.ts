import { expect, onTestFinished, test, vi } from "vitest";
import { Pacer } from "./pacer";

test("text goes out at once on a quiet server, and in turn on a busy one", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const pacer = new Pacer();
  const flushed = [];
  const sessions = Array.from({ length: 100 }, (_, n) => ({ flush: () => flushed.push(n) && 5 }));
  pacer.request(sessions[7]);
  expect(flushed.splice(0)).toEqual([7]);

  for (const session of sessions) pacer.request(session);
  while (flushed.length < sessions.length) {
    const before = flushed.length;
    vi.advanceTimersToNextTimer();
    expect(flushed.length - before).toBeLessThan(30);
    // One that asks again and again does not get ahead of those that wait.
    pacer.request(sessions[0]);
  }
  expect(flushed.slice(0, 100)).toEqual([...sessions.keys()]);
  vi.runAllTimers();
  expect(vi.getTimerCount()).toBe(0);
});
