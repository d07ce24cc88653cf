import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { createScratch } from "@/test/support/workspace";
import { Confinement } from "./confinement";
import { Processes } from "./processes";
import { Ripgrep } from "./ripgrep";
import { MIN_HINTED_FILES } from "./search-hints";
import { Trigrams } from "./trigrams";

/** A workspace large enough for hints, which have been read. */
async function open(files: Record<string, string>) {
  const filler = Array.from({ length: MIN_HINTED_FILES }, (_, n) => [`filler/${n}.txt`, `line ${n}\n`]);
  const scratch = createScratch({ files: { ...Object.fromEntries(filler), ...files } });
  const paths = new Confinement(scratch.folder);
  const processes = new Processes(paths, {}, pino({ enabled: false }));
  const ripgrep = new Ripgrep(paths, processes, scratch.dataDir);
  onTestFinished(async () => {
    await processes.close();
    ripgrep.hints.forget();
    scratch.remove();
  });
  await ripgrep.hints.renew();
  async function search(query = {}) {
    const whole = { pattern: "needle", limit: 1000, interactive: true, ...query };
    const found: string[] = [];
    for await (const batch of ripgrep.search(whole, new AbortController().signal))
      found.push(...batch.map(({ path, text }) => `${path}: ${text}`));
    return found;
  }
  return { ...scratch, search };
}

test("files that held the text are searched first, whatever their names, and none twice", async () => {
  const names = ["[id]/{a,b}.ts", "!a/#b *?.txt ", "界/back\\slash", "plain/deep/er.txt"];
  const { search, write, dataDir } = await open(Object.fromEntries(names.map((name) => [name, "\ufeffNeedle\r\n"])));
  for (let n = 0; n < 20; n++) write(`new-${n}.txt`, "needle");
  const found = await search();
  expect(found.slice(0, names.length).sort()).toEqual(names.map((name) => `${name}: Needle`).sort());
  expect(found).toHaveLength(names.length + 20);
  expect(readdirSync(dataDir)).toEqual([]);
});

test("hints that are out of date change no result", async () => {
  const names = ["edited", "emptied", "deleted", "linked", "ignored", "build/inside", "unsaved", "src/kept"];
  const { search, write, folder, base, dataDir } = await open(Object.fromEntries(names.map((n) => [n, "needle"])));
  write("edited", "needle, edited");
  write("emptied", "");
  write("filler/7.txt", "a new needle");
  write(".gitignore", "ignored\nbuild/\n");
  for (const name of ["deleted", "linked"]) rmSync(join(folder, name));
  writeFileSync(join(base, "outside"), "needle");
  symlinkSync(join(base, "outside"), join(folder, "linked"));

  const texts = [{ path: "unsaved", text: "typed over" }];
  const expected = ["edited: needle, edited", "filler/7.txt: a new needle", "src/kept: needle"];
  expect((await search({ texts })).sort()).toEqual(expected);
  expect(await search({ folder: "src" })).toEqual(["src/kept: needle"]);

  rmSync(dataDir, { recursive: true });
  writeFileSync(dataDir, "Nothing can be written under a file.");
  expect((await search({ texts })).sort()).toEqual(expected);
});

test("a file is named for every text that it holds, however the output is cut", async () => {
  const line = fc.string({ unit: "grapheme", minLength: 3, maxLength: 300, size: "max" });
  const files = fc.array(fc.array(line, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(files, fc.integer({ min: 1, max: 500 }), async (contents, step) => {
      const output = Buffer.from(contents.map((lines, n) => `界${n}\0${lines.join("\n")}\n`).join("\n"));
      async function* chunks() {
        for (let start = 0; start < output.length; start += step) yield output.subarray(start, start + step);
      }
      const trigrams = await Trigrams.read(chunks());
      for (const [n, lines] of contents.entries())
        for (const text of lines) expect(trigrams.filesWith(text, 10)).toContain(`界${n}`);
      expect(trigrams.filesWith("a text that is in none of the files", 10)).toEqual([]);
    }),
    { seed: 1, numRuns: 30 },
  );
});
