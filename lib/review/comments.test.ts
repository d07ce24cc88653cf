import { expect, test } from "vitest";
import { commentsMessage, relocate } from "./comments";

const comment = (path: string, line: number, quote: string[], text = "") => ({ id: "id", path, line, quote, text });

test("a comment follows its line, and stays inside the file when the line is gone", () => {
  expect(relocate(comment("a", 2, ["b"]), ["b", "x", "y", "z", "b"])).toBe(1);
  expect(relocate(comment("a", 9, ["b"]), ["x", "b"])).toBe(2);
  expect(relocate(comment("a", 9, ["gone"]), ["x", "y"])).toBe(2);
});

test("comments become one message, in the order of files and lines", () => {
  const comments = [
    comment("b.ts", 1, ["x"], "Third"),
    comment("a.ts", 9, ["y", "z"], " Second\n"),
    comment("a.ts", 2, ["w"], "First"),
  ];
  expect(commentsMessage("Notes:", comments)).toBe(
    "Notes:\n\na.ts:2\n> w\n\nFirst\n\na.ts:9-10\n> y\n> z\n\nSecond\n\nb.ts:1\n> x\n\nThird",
  );
});
