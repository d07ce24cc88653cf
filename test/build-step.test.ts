import { rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { root, runIfStale } from "@/scripts/build/step";
import { createScratch } from "./support/workspace";

test("a build step runs when its output is missing, an input has changed or it last failed, and only then", async () => {
  const scratch = createScratch({ files: { "src/a.ts": "one" } });
  const name = basename(scratch.base);
  const messages = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => {
    messages.mockRestore();
    scratch.remove();
    rmSync(join(root, ".cache/build", name), { force: true });
  });
  const run = vi.fn(async () => scratch.write("out.js", "built"));
  const fromRoot = (path) => relative(root, join(scratch.folder, path));
  async function builds() {
    run.mockClear();
    await runIfStale({ name, inputs: [fromRoot("src")], output: fromRoot("out.js"), run });
    return run.mock.calls.length === 1;
  }

  expect([await builds(), await builds()]).toEqual([true, false]);
  scratch.write("src/a.test.ts", "no part of the build");
  expect(await builds()).toBe(false);
  scratch.write("src/a.ts", "two");
  expect([await builds(), await builds()]).toEqual([true, false]);

  rmSync(join(scratch.folder, "out.js"));
  run.mockImplementationOnce(async () => {
    scratch.write("out.js", "half");
    throw new Error("Cut off");
  });
  await expect(builds()).rejects.toThrow("Cut off");
  expect([await builds(), await builds()]).toEqual([true, false]);
});
