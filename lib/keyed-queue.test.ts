import { expect, test } from "vitest";
import { KeyedQueue } from "./keyed-queue";

test("a task waits for those of its own key alone, and runs after one that failed", async () => {
  const queue = new KeyedQueue();
  const ran: string[] = [];
  let fail = (_: Error) => {};
  const first = queue.add(
    "a",
    () =>
      new Promise((_, reject) => {
        fail = reject;
      }),
  );
  const second = queue.add("a", async () => ran.push("second"));
  await queue.add("b", async () => ran.push("other"));
  expect([ran, queue.isBusy("a"), queue.isBusy("b")]).toEqual([["other"], true, false]);

  fail(new Error("No."));
  await queue.settled();
  expect([ran, queue.isBusy("a")]).toEqual([["other", "second"], false]);
  await expect(first).rejects.toThrow("No.");
  expect(await second).toBe(2);
});
