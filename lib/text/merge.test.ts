import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffLines } from "./diff";
import { applyEdits, editsBetween, mapOffset } from "./edits";
import { mergeText } from "./merge";
import { applyRangeEdits } from "./ranges";

const RUNS = { seed: 4, numRuns: 500 };
const text = fc
  .array(fc.constantFrom("a", "b", "\n", "\n", "😀", "😁", "界", " "), { maxLength: 40 })
  .map((parts) => parts.join(""));
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index}`);

describe("mergeText", () => {
  test.each([
    ["different lines", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
    ["neighbouring lines", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
    ["the same change", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"],
    ["an insertion beside a change", "a\nb\n", "a\nB\n", "a\nb\nc\n", "a\nB\nc\n"],
    ["a deletion beside a change", "a\nb\nc\n", "a\nc\n", "a\nb\nC\n", "a\nC\n"],
    ["a final newline", "a\nb", "a\nB", "a\nb\n", "a\nB\n"],
  ])("joins %s", (_name, base, ours, theirs, merged) => {
    expect(mergeText(base, ours, theirs)).toEqual({ text: merged, conflicts: [], ancestor: theirs });
  });

  test("an overlap keeps ours and reports theirs, while the rest merges", () => {
    expect(mergeText("a\nb\nc\nd", "new\na\nmine\nc\nd", "a\ntheirs\nc\nD")).toEqual({
      text: "new\na\nmine\nc\nD",
      conflicts: [{ line: 2, baseLine: 1, ours: ["mine"], theirs: ["theirs"] }],
      ancestor: "a\nb\nc\nD",
    });
  });

  test("two insertions at one place overlap, and so does a change inside a deletion", () => {
    expect(mergeText("a\n", "a\nx\n", "a\ny\n").conflicts).toHaveLength(1);
    expect(mergeText("a\nb\nc\nd", "a\nd", "a\nb\nC\nd").conflicts).toHaveLength(1);
  });

  test("a line that both sides added is not doubled when one of them also changed its neighbour", () => {
    expect(mergeText("a\nb\n", "a\nnew\nB\n", "a\nnew\nb\n").text).toBe("a\nnew\nB\n");
  });

  test("no new line is lost, and the ancestor finds the same conflicts again", () => {
    const change = fc.array(fc.record({ at: fc.nat(12), remove: fc.nat(2), add: fc.nat(2) }), { maxLength: 4 });
    const apply = (side, changes) => {
      const lines = numbered(10);
      for (const [step, { at, remove, add }] of changes.entries()) {
        lines.splice(at, remove, ...numbered(add).map((line) => `${side} ${step} ${line}`));
      }
      return lines.join("\n");
    };
    fc.assert(
      fc.property(change, change, (one, other) => {
        const [base, ours, theirs] = [apply("", []), apply("ours", one), apply("theirs", other)];
        const added = `${ours}\n${theirs}`.split("\n").filter((line) => !line.startsWith("line"));
        const both = mergeText(base, ours, theirs, () => "both");
        expect(both.conflicts).toEqual([]);
        expect(
          both.text
            .split("\n")
            .filter((line) => !line.startsWith("line"))
            .sort(),
        ).toEqual(added.sort());

        const first = mergeText(base, ours, theirs);
        const again = mergeText(first.ancestor, first.text, theirs);
        expect(again.text).toBe(first.text);
        // Once a line that both sides deleted is gone, a conflict can reach a neighbouring change of ours and take it in.
        const [found, foundAgain] = [first, again].map(({ conflicts }) => conflicts.flatMap((each) => each.theirs));
        const isOursToChange = (line) => !found.includes(line) && !ours.split("\n").includes(line);
        expect(foundAgain.filter((line) => !isOursToChange(line))).toEqual(found);
        expect(again.conflicts.length > 0).toBe(first.conflicts.length > 0);
      }),
      RUNS,
    );
  });

  test("merges thousands of scattered changes in a large file", () => {
    const lines = numbered(100_000);
    const edited = (...offsets) =>
      lines.map((line, index) => (offsets.includes(index % 20) ? `${line}!` : line)).join("\n");
    const merge = mergeText(lines.join("\n"), edited(3), edited(11));
    expect(merge.conflicts).toEqual([]);
    expect(merge.text === edited(3, 11)).toBe(true);
  });
});

test("diffLines gives a true diff of large, shuffled and repetitive lines", () => {
  const lines = fc.array(fc.nat(1500).map(String), { minLength: 800, maxLength: 1500 });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const result = [...before];
      for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(before, after).reverse()) {
        result.splice(oldStart, oldEnd - oldStart, ...after.slice(newStart, newEnd));
      }
      expect(result).toEqual(after);
    }),
    { ...RUNS, numRuns: 10 },
  );
});

describe("editsBetween", () => {
  test("turns one text into the other without splitting a character", () => {
    fc.assert(
      fc.property(text, text, (before, after) => {
        const edits = editsBetween(before, after);
        expect(applyEdits(before, edits)).toBe(after);
        for (const edit of edits)
          expect(edit.text.isWellFormed() && before.slice(edit.start, edit.end).isWellFormed()).toBe(true);
      }),
      RUNS,
    );
  });

  test("touches only what changed", () => {
    expect(editsBetween("if (a) {\nb\n}\n", "  if (a) {\n  b\n}\n")).toEqual([
      { start: 0, end: 0, text: "  " },
      { start: 9, end: 9, text: "  " },
    ]);
  });
});

test("mapOffset follows its text, and leans as told at an insertion", () => {
  const edits = [
    { start: 2, end: 2, text: "xyz" },
    { start: 4, end: 8, text: "a" },
  ];
  expect([1, 2, 3, 4, 7, 8, 9].map((offset) => mapOffset(offset, edits, "before"))).toEqual([1, 2, 6, 7, 8, 8, 9]);
  expect(mapOffset(2, edits, "after")).toBe(5);
});

test("applyRangeEdits takes edits in any order, clamps them, and refuses overlaps", () => {
  const edit = (startLineNumber, startColumn, endLineNumber, endColumn, text) => ({
    range: { startLineNumber, startColumn, endLineNumber, endColumn },
    text,
  });
  expect(applyRangeEdits("one\ntwo", [edit(9, 1, 9, 1, "!"), edit(1, 2, 1, 99, "ld")])).toBe("old\ntwo!");
  expect(() => applyRangeEdits("one", [edit(1, 1, 1, 3, ""), edit(1, 2, 1, 4, "")])).toThrow("overlap");
});
