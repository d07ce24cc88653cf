import { describe, expect, test } from "vitest";
import type { Open } from "./contract";

async function search(runner, query) {
  const matches = [];
  for await (const batch of runner.search({ limit: 100, ...query }, new AbortController().signal))
    matches.push(...batch);
  return matches.sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
}

const found = (matches) => matches.flatMap(({ text, ranges }) => ranges.map(([start, end]) => text.slice(start, end)));

export function searchContract(open: Open) {
  describe("search", () => {
    test.for([false, true])("sees dotfiles, but not .git or what is ignored (repository: %s)", async (git) => {
      const paths = [".env", "src/a.ts", "src/a.log", "src/build/b.ts", "docs/c.md"];
      const files = { ".gitignore": "*.log\nbuild/\n", ...Object.fromEntries(paths.map((path) => [path, "needle"])) };
      const { runner, write } = await open({ files, git });
      write("vendor/.git/config", "needle");
      const where = async (query) => (await search(runner, { pattern: "needle", ...query })).map(({ path }) => path);

      expect(await runner.listFiles()).toEqual([".env", ".gitignore", "docs/c.md", "src/a.ts"]);
      expect(await runner.listFiles({ folder: "src" })).toEqual(["src/a.ts"]);
      expect(await runner.listFiles({ glob: "*.{ts,log}" })).toEqual(["src/a.ts"]);
      expect(await where({})).toEqual([".env", "docs/c.md", "src/a.ts"]);
      expect(await where({ include: ["src/**"] })).toEqual(["src/a.ts"]);
      expect(await where({ include: [" ./docs/ "] })).toEqual(["docs/c.md"]);
      expect(await where({ exclude: ["src", "*.md"] })).toEqual([".env"]);
    });

    test("offsets count UTF-16 units, whatever the BOM, ending or encoding", async () => {
      const line = "界🙂 é needle 🙂 NEEDLE";
      const files = {
        plain: `${line}\n`,
        crlf: `${line}\r\n`,
        bom: `\ufeff${line}`,
        utf16: Buffer.from(`\ufeff${line}\r\n`, "utf16le"),
      };
      const { runner, write } = await open({ files });
      const matches = await search(runner, { pattern: "needle" });
      expect(matches).toHaveLength(4);
      for (const match of matches) {
        expect(match).toMatchObject({
          line: 1,
          text: line,
          offset: 0,
          ranges: [
            [6, 12],
            [16, 22],
          ],
        });
      }
      expect(await search(runner, { pattern: "NEEDLE$", regex: true })).toHaveLength(4);
      write("latin1", Buffer.from("caf\xe9 pin", "latin1"));
      expect(found(await search(runner, { pattern: "pin" }))).toEqual(["pin"]);
    });

    test("takes options, cuts long lines around their matches, and stops at the limit", async () => {
      const long = `${"🙂".repeat(3000)}pin${"x".repeat(5000)}pin`;
      const { runner } = await open({
        files: { a: "cat Cat concat a.c --flag\n", long, many: "row\n".repeat(50_000) },
      });
      expect(found(await search(runner, { pattern: "cat", wholeWord: true, caseSensitive: true }))).toEqual(["cat"]);
      expect(found(await search(runner, { pattern: "a.c" }))).toEqual(["a.c"]);
      expect(found(await search(runner, { pattern: "--flag" }))).toEqual(["--flag"]);
      expect(found(await search(runner, { pattern: "(?<=con)cat", regex: true }))).toEqual(["cat"]);
      expect(await search(runner, { pattern: "(con)cat", regex: true, replace: "$1" })).toMatchObject([
        { replacements: ["con"] },
      ]);
      const windows = await search(runner, { pattern: "pin" });
      expect(windows.map(({ offset, ranges }) => offset + ranges[0][0])).toEqual([6000, 11003]);
      expect(windows.every(({ text }) => text.length <= 1000)).toBe(true);
      expect(await search(runner, { pattern: "row", limit: 7 })).toHaveLength(7);
      await expect(search(runner, { pattern: "a(", regex: true })).rejects.toThrow(
        "Invalid regular expression: unclosed group",
      );
    });

    test("finds paths by fuzzy name, best first, with files made a moment ago", async () => {
      const paths = ["src/user/service.ts", "src/user-service.test.ts", "docs/résumé.md", "lib/users.ts", "报告.txt"];
      const { runner, write } = await open({ files: Object.fromEntries(paths.map((path) => [path, ""])) });
      const find = async (query, folders = false) =>
        (await runner.findPaths(query, { limit: 3, folders })).map(({ path }) => path);
      expect(await runner.findPaths("users", { limit: 1 })).toEqual([
        { path: "lib/users.ts", kind: "file", indexes: [4, 5, 6, 7, 8] },
      ]);
      expect(await find("service")).toEqual(["src/user/service.ts", "src/user-service.test.ts"]);
      expect(await find("test usrv")).toEqual(["src/user-service.test.ts"]);
      expect(await find("RESUME")).toEqual(["docs/résumé.md"]);
      expect(await find("报")).toEqual(["报告.txt"]);
      expect((await find("user", true))[0]).toBe("src/user");
      expect(await find("")).toHaveLength(3);
      write("deep/new/zebra.ts", "");
      expect(await find("zbr")).toEqual(["deep/new/zebra.ts"]);
    });
  });
}
