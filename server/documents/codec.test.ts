import fc from "fast-check";
import { expect, test } from "vitest";
import { ENCODING_IDS } from "@/lib/text/encodings";
import { decodeText, encodeText } from "./codec";

const RUNS = { seed: 4, numRuns: 500 };
const raw = fc
  .array(fc.constantFrom("a", "b", "界", "🙂", "\n", "\r\n", "\r", "\ufeff"), { maxLength: 30 })
  .map((parts) => parts.join(""));
const rewrite = async (before, text) =>
  Buffer.from(await encodeText(text, await decodeText(Buffer.from(before)))).toString();

test("any bytes are binary, refused, or written back exactly", async () => {
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 12 }),
    raw.map((text) => Buffer.from(text)),
    raw.map((text) => Buffer.from(`\ufeff${text}`, "utf16le")),
  );
  await fc.assert(
    fc.asyncProperty(bytes, fc.option(fc.constantFrom(...ENCODING_IDS), { freq: 2 }), async (before, encoding) => {
      const decoded = await decodeText(before, encoding);
      if (decoded?.lossy) await expect(encodeText(decoded.text, decoded)).rejects.toThrow("would damage it");
      else if (decoded) expect([...(await encodeText(decoded.text, decoded))]).toEqual([...before]);
    }),
    RUNS,
  );
});

test("new text reads back as it was written, whatever endings the file had", async () => {
  await fc.assert(
    fc.asyncProperty(raw, raw, async (before, after) => {
      const text = after.replaceAll("\r", "").replaceAll("\ufeff", "");
      expect((await decodeText(Buffer.from(await rewrite(before, text)))).text).toBe(text);
    }),
    RUNS,
  );
});

test("each line keeps its own ending, and new lines take the usual one", async () => {
  expect(await rewrite("a\r\nb\nc\r\nd\r\n", "new\na\nB\nd\nlast\n")).toBe("new\r\na\r\nB\nd\r\nlast\r\n");
});

test("every offered encoding can be read and written", async () => {
  for (const encoding of ENCODING_IDS) {
    const bytes = await encodeText("x=1\n", await decodeText(new Uint8Array(), encoding));
    expect(await decodeText(bytes, encoding)).toMatchObject({ text: "x=1\n", lossy: false });
  }
});

test("a character that the encoding cannot hold is refused by line", async () => {
  const latin = await decodeText(Buffer.from("caf\xe9\n", "latin1"), "windows-1252");
  await expect(encodeText("café\n🙂", latin)).rejects.toThrow(
    "Line 2 has a character (U+1F642) that Windows 1252 cannot hold.",
  );
  await expect(encodeText("half \ud83d", null)).rejects.toThrow("U+D83D");
});
