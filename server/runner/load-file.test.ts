import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createScratch } from "@/test/support/workspace";
import { Confinement } from "./confinement";
import { createFiles } from "./files";
import { loadFile } from "./load-file";

const LIMIT = 200_000;

function filesOf(files) {
  const { folder, base, remove } = createScratch({ files });
  onTestFinished(remove);
  return createFiles(new Confinement(folder), join(base, "state"), () => {});
}

test.each([0, 128 * 1024 - 1, 128 * 1024, 128 * 1024 + 1, LIMIT])("a file of %i bytes comes whole", async (size) => {
  const content = Buffer.alloc(size, "abc");
  const { bytes } = await loadFile(filesOf({ content }), "content", LIMIT);
  expect(content.equals(bytes)).toBe(true);
});

test("a folder and a file above the limit have no bytes, and a path outside is refused", async () => {
  const files = filesOf({ "folder/large": Buffer.alloc(LIMIT + 1) });
  expect(await loadFile(files, "folder", LIMIT)).toMatchObject({ kind: "folder", bytes: null });
  expect(await loadFile(files, "folder/large", LIMIT)).toMatchObject({ kind: "file", bytes: null });
  expect(await loadFile(files, "missing", LIMIT)).toBeNull();
  await expect(loadFile(files, "../home/.gitconfig", LIMIT)).rejects.toMatchObject({ code: "forbidden" });
});
