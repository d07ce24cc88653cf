import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { fill } from "@/lib/agent-types/templates";
import { linkTarget, splitFileReferences, workspacePath } from "@/lib/markdown/links";
import { parseFileQuery } from "@/lib/search/file-query";
import { splitGlobs } from "@/lib/search/syntax";
import { patchLines } from "@/lib/text/patch";
import { applyRangeEdits } from "@/lib/text/ranges";
import { fromText, toText } from "@/plugins/jira/document";
import { indexTerms, queryTerms } from "@/server/memory/terms";
import { prepareRequest } from "@/server/previews/headers";
import { formatGuidanceFile, parseGuidanceFile } from "@/server/prompts/front-matter";
import { diffOf } from "@/server/sessions/file-diff";
import { editConfigText, parseConfig } from "@/server/store/config-files";
import { PARSERS, textFor } from "./parsers";

const RUNS = { seed: 1, numRuns: 200 };
const textOf = (parser: string) => textFor(PARSERS[parser]);
const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "small" });
const anyText = fc.string({ unit: "grapheme" });

test("a rule or skill reads back as it was written", () => {
  const label = fc.oneof(anyText, madeOf("a", ": ", "\n", "---", "#", "1", "'", '"', "- ", "\u2028", "null"));
  const trimmed = label.map((text) => text.trim());
  const fields = fc.record({
    description: trimmed,
    groupIds: fc.array(trimmed.filter(Boolean), { maxLength: 3 }),
    enabled: fc.boolean(),
    body: trimmed,
  });
  const property = fc.property(fields, label, (given, other) => {
    const read = parseGuidanceFile(formatGuidanceFile({ fields: given, header: { other } }));
    expect([read.fields, read.header.other]).toEqual([given, other]);
  });
  fc.assert(property, RUNS);
});

test("front matter that is too long, and configuration that is too deep, are refused", () => {
  expect(() => parseConfig("a.json", "[".repeat(100_000), z.unknown())).toThrow("a.json is nested too deeply");
  expect(() => parseGuidanceFile(`---\n${"[".repeat(100_000)}\n---\n`)).toThrow("longer than 16,000 characters");
});

test("a configuration file reads as JSON does, and an edit changes one value and keeps the comments", () => {
  const key = anyText.filter((name) => name !== "__proto__");
  const value = fc.jsonValue({ maxDepth: 3, stringUnit: "grapheme" }).map((json) => JSON.parse(JSON.stringify(json)));
  const property = fc.property(fc.dictionary(key, value), key, value, (object, name, next) => {
    const text = `// A note\n${JSON.stringify(object, null, 2)}`;
    const reread = (source: string) => JSON.stringify(parseConfig("a.json", source, z.unknown()));
    expect(reread(text)).toBe(JSON.stringify(object));
    const edited = editConfigText(text, [name], next);
    expect(JSON.parse(reread(edited))).toEqual({ ...object, [name]: next });
    expect(edited).toContain("// A note");
  });
  fc.assert(property, RUNS);
});

test("a template's values go in as they are, whatever they hold", () => {
  const [plain, value] = [madeOf("a", " ", "$&", "}", "\n"), textOf("templates")];
  const property = fc.property(plain, value, value, (between, a, b) => {
    expect(fill(`{{a}}${between}{{b}}{{toString}}`, { a, b })).toBe(`${a}${between}${b}{{toString}}`);
  });
  fc.assert(property, RUNS);
});

test("each line of a patch has the number that it has in its file, wherever the patch is cut off", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "+a", "-a", "@@ -1 +1 @@", "\\ No newline"), { maxLength: 25 });
  const property = fc.property(lines, lines, fc.nat(), (before, after, cut) => {
    const [oldText, newText] = [before, after].map((file) => file.map((line) => `${line}\n`).join(""));
    const { patch, added } = diffOf({ path: "a", oldText, newText });
    const shown = patchLines(patch);
    for (const { kind, text, number } of shown.filter(({ kind }) => kind !== "gap"))
      expect(text).toBe((kind === "removed" ? before : after)[number - 1]);
    expect(shown.filter(({ kind }) => kind === "added")).toHaveLength(added);
    const start = patchLines(patch.slice(0, cut % (patch.length + 1))).slice(0, -1);
    expect(start).toEqual(shown.slice(0, start.length));
  });
  fc.assert(property, RUNS);
});

test("an edit by line and column changes what the same edit by offset does", () => {
  const property = fc.property(madeOf("a", "\n", "界", "🙂"), fc.nat(), fc.nat(), anyText, (text, a, b, added) => {
    const [start, end] = [a, b].map((at) => at % (text.length + 1)).sort((x, y) => x - y);
    const [from, to] = [start, end].map((at) => text.slice(0, at).split("\n"));
    const range = {
      ...{ startLineNumber: from.length, startColumn: from.at(-1).length + 1 },
      ...{ endLineNumber: to.length, endColumn: to.at(-1).length + 1 },
    };
    expect(applyRangeEdits(text, [{ range, text: added }])).toBe(text.slice(0, start) + added + text.slice(end));
  });
  fc.assert(property, RUNS);
});

test("links in a reply lose no text, lead only to the web or a file, and never leave the workspace", () => {
  const scheme = fc.constantFrom("", "javascript:", " JavaScript:", "java\nscript:", "data:", "%6aavascript:", "/w/");
  const property = fc.property(scheme, textOf("links in replies"), (start, rest) => {
    const text = start + rest;
    expect(
      splitFileReferences(text)
        .map((piece) => (typeof piece === "string" ? piece : piece.text))
        .join(""),
    ).toBe(text);
    const target = linkTarget(text);
    if (target?.kind === "web") expect(["http:", "https:", "mailto:"]).toContain(new URL(target.url).protocol);
    expect(workspacePath(text, "/w", "docs") ?? "a").not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
  });
  fc.assert(property, RUNS);
});

test("quick open reads a path and a position in each way that compilers print them", () => {
  const path = madeOf("a", "b/", "界", "(1)", " x", "1").map((stem) => `f${stem}.ts`);
  const place = fc.integer({ min: 1, max: 99_999 });
  const property = fc.property(fc.constantFrom("", "./", "/w/"), path, place, place, (start, path, line, column) => {
    for (const position of [`:${line}:${column}`, `:${line}:${column}:`, `(${line},${column})`])
      expect(parseFileQuery(` ${start}${path}${position} `, "/w")).toEqual({ path, line, column });
  });
  fc.assert(property, RUNS);
});

test("a list of globs splits into the globs it was joined from", () => {
  const globs = fc.array(madeOf("a", "*", "/", "{a,b}", "{,界}", "a b").filter(Boolean));
  const property = fc.property(globs, fc.constantFrom(",", ", ", " ,, "), (list, comma) => {
    expect(splitGlobs(list.join(comma))).toEqual(list);
  });
  fc.assert(property, RUNS);
});

test("a Jira document keeps every line that is not blank, and has no empty text", () => {
  const property = fc.property(fc.array(anyText), fc.constantFrom("\n", "\r\n"), (lines, ending) => {
    const document = fromText(lines.join(ending));
    expect(toText(document).split("\n").slice(0, -1)).toEqual(lines.filter((line) => line.trim()));
    expect(JSON.stringify(document)).not.toContain('"text":""');
  });
  fc.assert(property, RUNS);
});

test("a memory's own text finds it, in terms that hold no query syntax", () => {
  const property = fc.property(fc.oneof(anyText, textOf("memory terms")), (content) => {
    const indexed = indexTerms("w", { content, type: "fact", group_id: "" } as never).split(" ");
    expect(indexed).toEqual(expect.arrayContaining(queryTerms(["w"], content, 32).flat()));
    for (const term of indexed) expect(term).toMatch(/^[\p{L}\p{N}\p{M}]+$/u);
  });
  fc.assert(property, RUNS);
});

test("a previewed app gets its own cookies and never ours", () => {
  const own = madeOf("a", "=", "wheelhouse_").map((value) => `app=${value}`);
  const cookie = fc.oneof(own, fc.constantFrom("wheelhouse_1=secret", "__Host-wheelhouse_x=secret"));
  const property = fc.property(fc.array(cookie), fc.constantFrom(";", "; "), (cookies, separator) => {
    const headers = { cookie: cookies.join(separator) };
    prepareRequest(headers, "http://preview.test", 3000);
    expect(headers.cookie ?? "").toBe(cookies.filter((pair) => !pair.includes("secret")).join(separator));
  });
  fc.assert(property, RUNS);
});
