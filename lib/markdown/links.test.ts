import { expect, test } from "vitest";
import { fileReference, linkTarget, splitFileReferences, workspacePath } from "./links";

test.each(["javascript:alert(1)", " JaVaScRiPt:x", "java\nscript:x", "data:text/html,x", "//example.test", "#top", ""])(
  "the link %j leads nowhere",
  (href) => expect(linkTarget(href)).toBeNull(),
);

test("links lead to the web or to a line of a file", () => {
  expect(linkTarget("https://example.test/a")).toEqual({ kind: "web", url: "https://example.test/a" });
  expect(linkTarget("docs/%E6%8A%A5%E5%91%8A.md#L3-L9")).toEqual({ kind: "file", path: "docs/报告.md", line: 3 });
  expect(linkTarget("file:///w/a.ts:4:2")).toEqual({ kind: "file", path: "/w/a.ts", line: 4, column: 2 });
  expect(linkTarget("guide.md#setup")).toEqual({ kind: "file", path: "guide.md" });
});

test("code that looks like a file is a reference", () => {
  expect(fileReference("app/[id]/page.tsx:12-20")).toEqual({ path: "app/[id]/page.tsx", line: 12 });
  expect(fileReference("报告.txt")).toEqual({ path: "报告.txt" });
  for (const text of ["console.log", "@types/node", "1.2.3", ".ts", "cat a.ts", "https://a.test/b.js", "a.test:80"]) {
    expect(fileReference(text), text).toBeNull();
  }
});

test("prose keeps its text around references", () => {
  expect(splitFileReferences("Node.js and/or src/a.ts:3. See (b.py:7)")).toEqual([
    "Node.js and/or ",
    { text: "src/a.ts:3", reference: { path: "src/a.ts", line: 3 } },
    ". See (",
    { text: "b.py:7", reference: { path: "b.py", line: 7 } },
    ")",
  ]);
});

test("paths resolve inside the workspace only", () => {
  expect(workspacePath("/w/src/./a.ts", "/w")).toBe("src/a.ts");
  expect(workspacePath("../b.md", "/w", "docs/api")).toBe("docs/b.md");
  for (const path of ["/world/a.ts", "../a.ts", "/w/../a.ts"]) expect(workspacePath(path, "/w"), path).toBeNull();
});
