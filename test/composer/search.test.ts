import { expect, test } from "vitest";
import { MAX_SEARCH_MATCHES } from "@/lib/search/matches";
import { openEditor } from "@/test/documents/editors";
import { startApp } from "@/test/support/app";

async function start(files) {
  const app = await startApp({ files });
  const { workspaceId } = app;
  const find = (query) =>
    new Promise<{ found; truncated }>((resolve, reject) => {
      const found = {};
      app.api.search.find.subscribe(
        { workspaceId, ...query },
        {
          onData(update) {
            if (update.type === "done") return resolve({ found, truncated: update.truncated });
            for (const { path, matches } of update.files) found[path] = [...(found[path] ?? []), ...matches];
          },
          onError: reject,
        },
      );
    });
  const replace = (path, matches) => app.api.search.replace.mutate({ workspaceId, path, matches });
  return Object.assign(app, { find, replace, paths: async (query) => Object.keys((await find(query)).found).sort() });
}

test("case, word, regex and globs narrow a search", async () => {
  const app = await start({
    "src/a.ts": "cat",
    "src/b.tsx": "Cat",
    "-my docs/c.md": "catalog",
    "src/a.test.ts": "c.t",
  });
  expect(await app.paths({ pattern: "cat" })).toEqual(["-my docs/c.md", "src/a.ts", "src/b.tsx"]);
  expect(await app.paths({ pattern: "cat", caseSensitive: true, wholeWord: true })).toEqual(["src/a.ts"]);
  expect(await app.paths({ pattern: "c.t" })).toEqual(["src/a.test.ts"]);
  const globs = { include: "*.{ts,tsx}, none", exclude: "*.test.ts" };
  expect(await app.paths({ pattern: "c.t", regex: true, ...globs })).toEqual(["src/a.ts", "src/b.tsx"]);
  await expect(app.find({ pattern: "(cat", regex: true })).rejects.toThrow("Invalid regular expression");
});

test("groups are filled in, and a replace keeps encodings and line endings", async () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const app = await start({
    "bom.txt": "\ufeffcafé=1 🙂 b=2\r\nkeep\r\n",
    "wide.txt": utf16("名=3\r\n"),
    "long.js": `${"- ".repeat(3000)}x=4${" -".repeat(3000)} y=5`,
  });
  const { found } = await app.find({
    pattern: String.raw`(?<name>\w+)=(\d)`,
    regex: true,
    replacement: String.raw`$2nd $<name>\t$x $$1 [$&]`,
  });
  expect(found["bom.txt"][0]).toMatchObject({
    line: 1,
    start: 0,
    text: "café=1",
    replacement: "1nd café\t$x $1 [café=1]",
  });

  const swapped = await app.find({ pattern: String.raw`(\w+)=(\d)`, regex: true, replacement: String.raw`$2\n$1` });
  for (const [path, matches] of Object.entries(swapped.found)) await app.replace(path, matches);
  expect(app.read("bom.txt")).toBe("\ufeff1\r\ncafé 🙂 2\r\nb\r\nkeep\r\n");
  expect(app.readBytes("wide.txt")).toEqual(utf16("3\r\n名\r\n"));
  expect(app.read("long.js")).toBe(`${"- ".repeat(3000)}4\nx${" -".repeat(3000)} 5\ny`);
});

test("only what was shown is replaced", async () => {
  const latin1 = Buffer.from("caf\xe9\nold\n", "latin1");
  const app = await start({ "a.txt": "old old\n", "b.txt": "old\nold\n", "latin1.txt": latin1 });
  const { found } = await app.find({ pattern: "old", replacement: "$1\\n" });

  app.write("a.txt", "old old\nold, added later\n");
  await app.replace("a.txt", found["a.txt"].slice(1));
  expect(app.read("a.txt")).toBe("old $1\\n\nold, added later\n");

  app.write("b.txt", "old\nolder\n");
  await expect(app.replace("b.txt", found["b.txt"])).rejects.toThrow("Line 2 is not what the search showed.");
  expect(app.read("b.txt")).toBe("old\nolder\n");

  await expect(app.replace("latin1.txt", found["latin1.txt"])).rejects.toThrow("not valid UTF-8");
  expect(app.readBytes("latin1.txt")).toEqual(latin1);
});

test("unsaved text is searched and replaced, and a replace is undone unless its file has changed again", async () => {
  const files = {
    "typed.txt": "one\ngone cat\n",
    "mixed.txt": "\ufeffcat 🙂 cat\r\nkeep\ncat\r\n",
    "later.txt": "cat",
  };
  const app = await start(files);
  const editor = await openEditor(app, "typed.txt");
  editor.client.edit([{ start: 3, end: 12, text: "\n\n界 cat" }]);
  await editor.client.flush();
  expect(await app.paths({ pattern: "gone" })).toEqual([]);
  expect(await app.paths({ pattern: "cat", exclude: "typed.*" })).toEqual(["later.txt", "mixed.txt"]);
  await expect(app.find({ pattern: "(", regex: true })).rejects.toThrow("Invalid regular expression");

  const { found } = await app.find({ pattern: "cat", replacement: "dog" });
  expect(found["typed.txt"]).toMatchObject([{ line: 3, start: 2 }]);
  const [typed, mixed, later] = await Promise.all(Object.keys(files).map((path) => app.replace(path, found[path])));
  expect([typed.saved, mixed.saved, app.read("typed.txt")]).toEqual([false, true, files["typed.txt"]]);
  await expect.poll(() => editor.text).toBe("one\n\n界 dog\n");

  const undo = (replaced) => app.api.search.undoReplace.mutate({ workspaceId: app.workspaceId, ...replaced.undo });
  app.write("later.txt", "dogs");
  await expect(undo(later)).rejects.toThrow("changed again");
  await Promise.all([undo(typed), undo(mixed)]);
  expect([app.read("mixed.txt"), app.read("later.txt")]).toEqual([files["mixed.txt"], "dogs"]);
  await expect.poll(() => editor.text).toBe("one\n\n界 cat\n");
});

test("a search stops at its limit and says so", async () => {
  const app = await start({ "full.txt": "a b\n".repeat(MAX_SEARCH_MATCHES), "more.txt": "b" });
  expect((await app.find({ pattern: "a" })).truncated).toBe(false);
  const { found, truncated } = await app.find({ pattern: "b" });
  expect([Object.values(found).flat().length, truncated]).toEqual([MAX_SEARCH_MATCHES, true]);
});
