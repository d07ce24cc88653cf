import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { zh } from "./zh";

const root = join(import.meta.dirname, "..");
const used = readdirSync(root, { recursive: true, encoding: "utf8" })
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join(root, file), "utf8").matchAll(/\bt\(\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')/g)].map(
      ([, double, single]) => ({ file, text: double === undefined ? single : JSON.parse(`"${double}"`) }),
    ),
  );

test("every string in the interface has a Chinese translation", () => {
  expect(used.length).toBeGreaterThan(0);
  expect(used.filter(({ text }) => !Object.hasOwn(zh, text)).map(({ file, text }) => `${file}: ${text}`)).toEqual([]);
});

test("a translation uses the placeholders of its English text", () => {
  const placeholders = (text) => [...new Set(text.match(/\{\w+\}/g))].sort().join();
  expect(Object.entries(zh).filter(([en, text]) => placeholders(en) !== placeholders(text))).toEqual([]);
});
