import fs, { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { startApp } from "@/test/support/app";
import { openEditor } from "./editors";

afterEach(() => vi.restoreAllMocks());

test("an open file follows the disk beside a busy ignored tree, which is not watched", async () => {
  const app = await startApp({ files: { ".gitignore": "build\n", "src/a.ts": "old\n" } });
  for (let index = 0; index < 5000; index++) mkdirSync(join(app.folder, `build/${index}`), { recursive: true });
  const watch = vi.spyOn(fs, "watch");
  const editor = await openEditor(app, "src/a.ts");
  const noise = setInterval(() => appendFileSync(join(app.folder, "build/0/log"), "line\n"), 1);
  app.write("src/a.ts", "new\n");
  await expect
    .poll(() => editor.text)
    .toBe("new\n")
    .finally(() => clearInterval(noise));
  expect(watch.mock.calls.map(([path]) => path).sort()).toEqual([app.folder, join(app.folder, "src")]);
});

test.each(["EMFILE", "ENOSPC"])("an open file follows the disk when watching fails with %s", async (code) => {
  vi.spyOn(fs, "watch").mockImplementation(() => {
    throw Object.assign(new Error(code), { code });
  });
  const app = await startApp({ files: { "a.ts": "one\ntwo\n" } });
  const editor = await openEditor(app, "a.ts");
  editor.type("one", " typed");
  await editor.online();
  app.write("a.ts", "one\nTWO\n");
  await expect.poll(() => editor.text).toBe("one typed\nTWO\n");
});
