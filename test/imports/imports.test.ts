import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { filesUnder, root } from "@/scripts/build/step";
import { brokenImportRules } from "./rules";

async function brokenIn(files: Record<string, string>) {
  const folder = await mkdtemp(join(tmpdir(), "wheelhouse-imports-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return brokenImportRules(folder, Object.keys(files));
}

test("imports run one way", async () => {
  const files = ["app", "components", "lib", "plugins", "server"]
    .flatMap((folder) => filesUnder(join(root, folder)))
    .filter((path) => /(?<!\.test|\.d)\.tsx?$/.test(path))
    .map((path) => relative(root, path));
  expect(files).toContain("server/app.ts");
  expect(await brokenImportRules(root, files)).toEqual([]);
});

test.each([
  ["lib/a.ts", 'import "node:fs"', "node:fs"],
  ["lib/a.ts", 'import "../server/git/run"', "server/git/run"],
  ["components/chat/a.tsx", 'import { x } from "@/server/git/run"', "server/git/run"],
  ["components/ui/a.tsx", 'export { x } from "../chat/format"', "components/chat/format"],
  ["plugins/x/a.ts", 'import "@/lib/errors"', "lib/errors"],
  ["server/git/a.ts", 'import "@/components/chat/format"', "components/chat/format"],
  ["server/git/a.ts", 'await import("@/server/api/trpc")', "server/api/trpc"],
  ["server/store/a.ts", 'import "../sessions/log"', "server/sessions/log"],
  ["server/a.ts", 'import "./runner/files"', "server/runner/files"],
])("%s may not %s", async (file, code, target) => {
  expect(await brokenIn({ [file]: code })).toEqual([expect.stringContaining(`${file} imports ${target},`)]);
});

test("a cycle between services is found, though no file is in one", async () => {
  const broken = await brokenIn({
    "server/a/one.ts": 'import "../b"',
    "server/b/index.ts": "",
    "server/b/two.ts": 'import "../c/three"',
    "server/c/four.ts": 'import "../a/five"; import "../d/six"',
  });
  expect(broken.map((line) => line.split(" ")[0])).toEqual(["server/a/one.ts", "server/b/two.ts", "server/c/four.ts"]);
});

test("types may be imported from anywhere", async () => {
  expect(await brokenIn({ "components/chat/a.ts": 'import type { X } from "@/server/api/trpc"' })).toEqual([]);
});
