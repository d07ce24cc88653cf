// What real git and ripgrep print about made-up files, read back through our parsers.
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import pino from "pino";
import { expect, onTestFinished, test } from "vitest";
import { toRipgrepTemplate } from "@/lib/search/syntax";
import { readRepository } from "@/server/git/status";
import { createRunner } from "@/server/runner";
import { lineBatches } from "@/server/runner/ripgrep-output";
import { createScratch, packageRoot } from "@/test/support/workspace";

const madeOf = (pieces: string[], maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength, size: "max" });
const fileName = madeOf(["a", " ", "\n", "\t", '"', "\\", "界", "🙂", "#", "? ", "1 ", "-", "*", ":", "é"], 5);

function start() {
  const scratch = createScratch({ git: true });
  const { folder: root, dataDir: stateDir, env } = scratch;
  const runner = createRunner({ root, stateDir, env, packageRoot, log: pino({ enabled: false }) });
  onTestFinished(() => runner.close().then(scratch.remove));
  const empty = () => {
    for (const name of readdirSync(root)) if (name !== ".git") rmSync(join(root, name), { recursive: true });
  };
  async function search(query) {
    const found = [];
    for await (const batch of runner.search({ caseSensitive: true, ...query }, new AbortController().signal))
      found.push(...batch);
    return found;
  }
  return { ...scratch, runner, empty, search };
}

test("git's status names each changed file exactly, whatever it is called", async () => {
  const { folder, runner, git, write, empty } = start();
  const property = fc.asyncProperty(fc.uniqueArray(fileName, { minLength: 5, maxLength: 5 }), async (names) => {
    const [modified, deleted, from, to, untracked] = names;
    empty();
    for (const name of [modified, deleted, from]) write(name, `The file ${name}\n`);
    git("add", "-A");
    git("commit", "--allow-empty", "-m", "Files");
    renameSync(join(folder, from), join(folder, to));
    git("add", "-A");
    write(modified, "Changed");
    rmSync(join(folder, deleted));
    mkdirSync(join(folder, untracked));
    write(`${untracked}/${untracked}`, "");
    const { staged, unstaged } = await readRepository(runner);
    expect(staged).toEqual([{ path: to, from, mark: "renamed" }]);
    expect(Object.fromEntries(unstaged.map(({ mark, path }) => [mark, path]))).toEqual({
      modified,
      deleted,
      untracked: `${untracked}/${untracked}`,
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test("ripgrep's matches are where JavaScript finds them, in long lines and beside invalid bytes", async () => {
  const { write, empty, search } = start();
  const text = fc.constantFrom("needle", "界", "🙂", "é", " ", "\n", "\r\n", "x".repeat(450), "🙂".repeat(333));
  const piece = fc.oneof(
    text.map((value) => Buffer.from(value)),
    fc.constantFrom(Buffer.of(0xff), Buffer.of(0xe7, 0x95)),
  );
  const property = fc.asyncProperty(fileName, fc.array(piece, { maxLength: 40, size: "max" }), async (path, pieces) => {
    const bytes = Buffer.concat([Buffer.from("start "), ...pieces]);
    empty();
    write(path, bytes);
    const lines = bytes.toString().split("\n");
    const expected = lines.flatMap((line, at) =>
      [...line.matchAll(/needle/g)].map(({ index }) => [path, at + 1, index, "needle"]),
    );
    const found = (await search({ pattern: "needle" })).flatMap(({ path, line, offset, text, ranges }) =>
      ranges.map(([from, to]) => [path, line, offset + from, text.slice(from, to)]),
    );
    expect(found).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a replacement means to ripgrep what it means to JavaScript", async () => {
  const { write, search } = start();
  write("a.txt", "left-right");
  const pattern = "(left)-(?<side>right)";
  const template = madeOf(["$1", "$2", "$&", "$<side>", "$$", "$x", "$ ", "st", "_", "}", "界"], 6);
  const property = fc.asyncProperty(template, async (replacement) => {
    const [{ replacements }] = await search({ pattern, regex: true, replace: toRipgrepTemplate(replacement) });
    expect(replacements).toEqual(["left-right".replace(new RegExp(pattern), replacement)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a program's lines are the same however its bytes are cut", async () => {
  const lines = fc.array(fc.string({ unit: "grapheme" }).map((line) => `{${line}`));
  const property = fc.asyncProperty(lines, fc.integer({ min: 1, max: 9 }), async (sent, size) => {
    const bytes = Buffer.from(sent.map((line) => `${line}\n`).join(""));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const read = [];
    for await (const batch of lineBatches(chunks as never)) read.push(...batch);
    expect(read).toEqual(sent);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
