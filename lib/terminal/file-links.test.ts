import fc from "fast-check";
import { expect, test } from "vitest";
import { findFileLinks } from "./file-links";

test.for([
  ["src/a.ts:3:7: error", { path: "src/a.ts", line: 3, column: 7, start: 0, end: 12 }],
  ["app/[id]/page.tsx(12,5): error TS2322", { path: "app/[id]/page.tsx", line: 12, column: 5 }],
  ['  File "/srv/my app/main.py", line 9, in run', { path: "/srv/my app/main.py", line: 9 }],
  ["    at run (file:///srv/my%20app/a.js:1:2)", { path: "/srv/my app/a.js", line: 1, column: 2 }],
  ["+++ b/docs/报告.md", { path: "docs/报告.md" }],
  ["See README.md.", { path: "README.md" }],
] as const)("finds the file in %s", ([text, link]) => {
  expect(findFileLinks(text)).toContainEqual(expect.objectContaining(link));
});

test("a link always lies within its line", () => {
  const line = fc.string({ unit: fc.constantFrom(..."ab/.:(),1\"' 界%", "file://", ", line ") });
  const property = fc.property(line, (text) =>
    findFileLinks(text).every(({ start, end }) => start >= 0 && start < end && end <= text.length),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
