import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFileQuery } from "./file-query";
import { applyReplacements, describeMatch } from "./matches";
import { splitGlobs } from "./syntax";

function matchesOf(text: string, replacement: string) {
  return text.split("\n").flatMap((line, index) =>
    [...line.matchAll(/ab/g)].map(({ index: start }) => ({
      ...describeMatch({ text: line, line: index + 1, offset: 0 }, [start, start + 2]),
      replacement,
    })),
  );
}

test("replacing every shown match, in any order, equals a plain replace", () => {
  const text = fc.string({ unit: fc.constantFrom("ab", "a", "b", "\n", "🙂", "x".repeat(59)), maxLength: 40 });
  fc.assert(
    fc.property(text, fc.constantFrom("", "abab", "$&\n"), (source, replacement) => {
      const replaced = applyReplacements(source, matchesOf(source, replacement).reverse());
      expect(replaced).toBe(source.split("ab").join(replacement));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a line that differs from the shown one is refused", () => {
  const matches = matchesOf("one\nlet ab = 1", "cd");
  for (const text of ["one\nvar ab = 1", "one\nlet ab = 2", "let ab = 1"]) {
    expect(() => applyReplacements(text, matches)).toThrow("Line 2 is not what the search showed.");
  }
  expect(() => applyReplacements("one\nlet ab", matchesOf("one\nlet ab", "cd"))).not.toThrow();
  expect(() => applyReplacements("one\nlet abacus", matchesOf("one\nlet ab", "cd"))).toThrow("Line 2");
});

test("globs are split at commas outside braces", () => {
  expect(splitGlobs(" src ,*.{ts,tsx},, my docs/")).toEqual(["src", "*.{ts,tsx}", "my docs/"]);
});

test.each([
  [" src/a.ts ", { path: "src/a.ts" }],
  ["a.ts:", { path: "a.ts" }],
  ["./a.ts:12", { path: "a.ts", line: 12 }],
  ["/work/src/a.ts:12:3:", { path: "src/a.ts", line: 12, column: 3 }],
  ["a.ts(4,5)", { path: "a.ts", line: 4, column: 5 }],
])("reads the file query %j", (text, expected) => {
  expect(parseFileQuery(text, "/work")).toEqual(expected);
});
