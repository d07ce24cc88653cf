import fc from "fast-check";
import { expect, test } from "vitest";
import { clipMiddle, sliceWhole } from "@/lib/text/clip";
import { cleanTitle } from "./title";
import { replaceText } from "./tools/replace-text";

const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "$&", "界", "🙂"), maxLength: 30 });
const seeded = { seed: 1, numRuns: 300 };

test("an edit changes its one match and nothing else, or is refused", () => {
  fc.assert(
    fc.property(text, text.filter(Boolean), text, text, (before, from, after, to) => {
      const whole = before + from + after;
      const places = Array.from({ length: whole.length }, (_, at) => at).filter((at) => whole.startsWith(from, at));
      if (places.length === 1) expect(replaceText(whole, from, to, false)).toBe(before + to + after);
      else expect(() => replaceText(whole, from, to, false)).toThrow("times");
    }),
    seeded,
  );
});

test("cutting never splits a character, and the pieces make up the whole", () => {
  fc.assert(
    fc.property(text, fc.nat(60), (whole, at) => {
      const pieces = [sliceWhole(whole, 0, at), sliceWhole(whole, at)];
      expect(pieces.join("")).toBe(whole);
      for (const piece of [...pieces, clipMiddle(whole, at)]) expect(piece.isWellFormed()).toBe(true);
    }),
    seeded,
  );
});

test.for([
  ['"Fix the login bug."', "Fix the login bug"],
  ["<think>Hmm\nso</think>\n\n**Title:** 修复登录。\nmore", "修复登录"],
  ["<think>never finished", ""],
])("the title in %j is %j", ([reply, title]) => {
  expect(cleanTitle(reply)).toBe(title);
});
