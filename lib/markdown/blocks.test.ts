import fc from "fast-check";
import { Parser } from "marked";
import { expect, test } from "vitest";
import { BlockStream, mendLastBlock, parseBlocks } from "./blocks";

const html = (blocks) => Parser.parse(blocks);

const line = fc.constantFrom(
  ...["", "", "", "plain words", "**bold** and `code`", "*open", "close*", "界🙂", "[link](https://example.test)"],
  ...["# Title", "===", "---", "- item", "  - nested", "  continued", "1. first", "2. second", "- [x] done"],
  ...["> quote", "> - quoted item", "```ts", "```", "~~~", "    indented", "\ttabbed", "  "],
  ...["| a | b |", "|---|--:|", "| 1 | 2<br>3 |", "<div>", "<pre>", "<a href='x'>", "</div>", "<!-- note"],
);
const documents = fc
  .tuple(fc.array(line, { maxLength: 40, size: "max" }), fc.constantFrom("\n", "\r\n"))
  .map(([lines, ending]) => lines.join(ending));

test("after every chunk, however the text is cut, the blocks are those of one parse", () => {
  fc.assert(
    fc.property(documents, fc.infiniteStream(fc.integer({ min: 1, max: 30 })), (text, sizes) => {
      const stream = new BlockStream();
      for (let end = 0; end < text.length; ) {
        end += sizes.next().value;
        const soFar = text.slice(0, end);
        expect(html(stream.read(soFar))).toBe(html(parseBlocks(soFar)));
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("finished blocks are not parsed again", () => {
  const stream = new BlockStream();
  const text = "# Title\n\n- a\n- b\n\n```js\nx\n```\n\n| a |\n|---|\n| 1 |\n\n> quote\n\nfifth\n\nsixth";
  const before = stream.read(text);
  const after = stream.read(`${text} and more`);
  for (const index of [0, 1, 2, 3, 4]) expect(after[index]).toBe(before[index]);
});

const LONG = {
  list: ["Intro:\n", "- item **b**\n", "- [x] done\n", "- two\n  lines\n  - nested\n", "- `c`\ttab\n"],
  "loose list": ["", "1. first *a*\n\n", "2. code\n\n   ```\n   x\n\n   y\n   ```\n\n"],
  table: ["# T\n| a | b |\n|---|--:|\n", "| 1 | **2** |\n", "| x<br>y | `z` |\n"],
  paragraph: ["First\n\n", "plain words ", "**bold words** ", "`a b` ", "[a link](x) ", "界，界。", "a line\n"],
};

test.each(Object.entries(LONG))("a long %s reads as in one parse, and only its end is parsed again", (_, pieces) => {
  const [opening, ...middle] = pieces;
  const bodies = fc.array(fc.constantFrom(...middle), { minLength: 450, maxLength: 500 });
  const oldest = (blocks) => (blocks.at(-1).items ?? blocks.at(-1).rows ?? blocks.at(-1).tokens)[0];
  fc.assert(
    fc.property(bodies, fc.infiniteStream(fc.integer({ min: 1, max: 400 })), (body, sizes) => {
      const long = opening + body.join("");
      const text = `${long}\n\n## Next\n\none\n\ntwo\n\n${"three ".repeat(100)}`;
      const stream = new BlockStream();
      let soFar = "";
      for (const goal of [long, text]) {
        while (soFar !== goal) {
          soFar = goal.slice(0, soFar.length + sizes.next().value);
          expect(html(stream.read(soFar))).toBe(html(parseBlocks(soFar)));
        }
        if (goal === long) expect(oldest(stream.read(long))).toBe(oldest(stream.read(long)));
      }
    }),
    { seed: 7, numRuns: 4 },
  );
});

test("the unfinished end of a long paragraph is mended", () => {
  const stream = new BlockStream();
  const long = "some words ".repeat(200);
  stream.read(long);
  expect(html(mendLastBlock(stream.read(`${long}**bol`)))).toBe(`<p>${long}<strong>bol</strong></p>\n`);
});

test("a very long line is left unmended, since mending it would take quadratic time", () => {
  const blocks = parseBlocks(`${"[a](b) ".repeat(1000)}**bol`);
  expect(html(mendLastBlock(blocks))).toMatch(/\*\*bol<\/p>\n$/);
});

test("text that does not extend the old starts over", () => {
  const stream = new BlockStream();
  stream.read("one\n\ntwo\n\nthree\n\nfour");
  expect(html(stream.read("other"))).toBe("<p>other</p>\n");
});

test("a byte order mark and CRLF change nothing", () => {
  expect(parseBlocks("\uFEFF# Title\r\n\r\n- a\r\n")).toEqual(parseBlocks("# Title\n\n- a\n"));
});

test("HTML stays text", () => {
  expect(html(parseBlocks("<script>x()</script>\n\nList<String> *y*"))).toBe(
    "<p>&lt;script&gt;x()&lt;/script&gt;</p>\n<p>List&lt;String&gt; <em>y</em></p>\n",
  );
});

test.each([
  ["so **bol", "<p>so <strong>bol</strong></p>\n"],
  ["- a\n- `cod", "<ul>\n<li>a</li>\n<li><code>cod</code></li>\n</ul>\n"],
  ["see [docs](https://exa", "<p>see docs</p>\n"],
  ["```\na ** b", "<pre><code>a ** b\n</code></pre>\n"],
])("the unfinished end of %j is mended for display", (text, expected) => {
  expect(html(mendLastBlock(parseBlocks(text)))).toBe(expected);
});

test("absurd nesting does not throw", () => {
  expect(parseBlocks(`${"> ".repeat(20_000)}deep`)[0].raw).toContain("deep");
});
