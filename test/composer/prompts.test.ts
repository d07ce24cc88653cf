import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_INLINE_FILE_BYTES } from "@/server/prompts/attachment-loader";
import { startApp } from "@/test/support/app";
import { message, plainPng, upload } from "./support";

async function start(files = {}) {
  const app = await startApp({ files });
  return Object.assign(app, { build: (...messages) => app.services.prompts.build(app.workspaceId, messages) });
}

const file = (path: string) => ({ kind: "file", path }) as const;

test("a file reached in several ways is sent once, with no marker", async () => {
  const content = "\ufeffone\r\ntwo\r\n";
  const app = await start({ "docs/报告 1.txt": content });
  symlinkSync("docs/报告 1.txt", join(app.folder, "link.txt"));
  const copy = await upload(app, "报告 1.txt", content);
  const attachments = [copy, file("docs/报告 1.txt"), file("link.txt")];
  expect(await app.build(message('Read @"docs/报告 1.txt", or @link.txt.', attachments))).toEqual({
    parts: [
      { type: "text", text: "Read docs/报告 1.txt, or link.txt." },
      { type: "resource", name: "docs/报告 1.txt", path: "docs/报告 1.txt", text: "one\ntwo\n" },
    ],
    warnings: [],
  });
});

test("an @ that names no file of the workspace goes as typed", async () => {
  const app = await start({ "a.txt": "a", "example.test": "b" });
  const odd = `@../data @/a.txt @a.txt/b @${"x".repeat(900)} @a\0b \`@a.txt\``;
  for (const text of ["write to a@example.test", "npm i @types/node", "@Override", odd, "@x ".repeat(300_000)]) {
    expect(await app.build(message(text))).toEqual({ parts: [{ type: "text", text }], warnings: [] });
  }
});

test("text goes by content, a folder by listing, and binary or large files by reference", async () => {
  const large = "x".repeat(MAX_INLINE_FILE_BYTES + 1);
  const files = { "src/a.ts": "code", "src/lib/b.ts": "", "a.zip": new Uint8Array([80, 75, 0, 1]), "big.log": large };
  const app = await start({ ...files, "shot.png": await plainPng(4, 4) });
  const snippet = { kind: "snippet", label: "Terminal", text: "$ ls" } as const;
  const { parts, warnings } = await app.build(
    message("@src/a.ts @src/ @a.zip @big.log @shot.png", [snippet, file("gone.txt")]),
  );
  expect(parts).toMatchObject([
    { type: "text", text: "src/a.ts src/ a.zip big.log shot.png" },
    { type: "resource", name: "Terminal", path: null, text: "$ ls" },
    { type: "text", text: "(gone.txt was not attached. It no longer exists.)" },
    { type: "resource", path: "src/a.ts", text: "code" },
    { type: "resource", path: "src", text: "a.ts\nlib/" },
    { type: "link", path: "a.zip", mime: "application/zip", size: 4 },
    { type: "link", path: "big.log", size: large.length },
    { type: "blob", name: "shot.png", mime: "image/png" },
  ]);
  expect(warnings).toEqual(["gone.txt was not attached. It no longer exists."]);
});

test("what does not fit in one message goes by reference", async () => {
  const text = "x".repeat(150_000);
  const app = await start({ a: text, b: text, c: text });
  const log = await upload(app, "it's a $big log.txt", text);
  const { parts } = await app.build(message("", [file("a"), file("b"), file("c"), log]));
  expect(parts.map(({ type }) => type)).toEqual(["resource", "resource", "link", "text"]);
  const [, path] = parts[3].text.match(/is at (.+)\)$/);
  expect(path.startsWith(app.folder)).toBe(false);
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("a merge keeps the order, and says who wrote and attached what", async () => {
  const app = await start({ "a.txt": "a" });
  const { parts } = await app.build(message("first", [file("a.txt")], "Owner"), message("then @a.txt", [], "Teammate"));
  expect(parts).toMatchObject([
    { text: "From Owner:\nfirst\n(Attached: a.txt)\n\nFrom Teammate:\nthen a.txt\n(Attached: a.txt)" },
    { path: "a.txt" },
  ]);

  const texts = fc.array(
    fc.string({ unit: "grapheme" }).map((text) => `#${text}`),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(texts, async (sent) => {
      const merged = await app.build(...sent.map((text) => message(text)));
      expect(merged.parts).toEqual([{ type: "text", text: sent.join("\n\n") }]);
    }),
    { seed: 1 },
  );
});
