import fc from "fast-check";
import { expect, test } from "vitest";
import { findMentions, formatMention, mentionBefore, unmarkMentions } from "./mentions";

const readings = (text: string) => findMentions(text).map((mention) => mention.readings.map(({ path }) => path));

test.each([
  ["see @a.txt", [["a.txt"]]],
  ["(@src/a.ts:12), then", [["src/a.ts:12),", "src/a.ts:12", "src/a.ts"]]],
  ["请看@报告.txt的内容，谢谢", [["报告.txt的内容", "报告.txt"]]],
  ['@"my notes.txt" and @b', [["my notes.txt"], ["b"]]],
  ["write to a@example.test or é@example.test", []],
  ["import x from '@/a' and `@b.txt`\n```\n@c.txt\n```", []],
  ["@ @. @...", [[], []]],
])("reads the mentions in %j", (text, expected) => {
  expect(readings(text)).toEqual(expected);
});

test("any path survives being written as a mention and read back", () => {
  const character = fc.constantFrom(..."ab./ @\"\\`'(),:1，报é🙂");
  const path = fc.string({ unit: character, minLength: 1 }).map((text) => `x${text}`);
  fc.assert(
    fc.property(path, (name) => {
      expect(unmarkMentions(`read ${formatMention(name)} now`, (found) => found === name)).toBe(`read ${name} now`);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("finds the mention that is being typed", () => {
  expect(mentionBefore("look at @src/ma and", 15)).toEqual({ start: 8, query: "src/ma" });
  expect(mentionBefore('@"my no', 7)).toEqual({ start: 0, query: "my no" });
  expect(mentionBefore("a@example", 9)).toBeNull();
  expect(mentionBefore("@done ", 6)).toBeNull();
});
