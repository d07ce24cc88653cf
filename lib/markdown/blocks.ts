import { Lexer, Marked, type MarkedToken, type Token, type Tokens } from "marked";
import remend from "remend";

const LINE_BREAK_TAG = /^<br\s*\/?>/i;

/** HTML is not markup here: it stays text, so `List<String>` survives. Only `<br>` counts, as tables need it. */
const { defaults: OPTIONS } = new Marked({
  gfm: true,
  tokenizer: {
    html: () => undefined,
    tag(source) {
      const raw = LINE_BREAK_TAG.exec(source)?.[0];
      return raw ? { type: "html", raw, text: raw, inLink: false, inRawBlock: false, block: false } : undefined;
    },
  },
});

/** A list, a table or an underlined heading can still swallow the block after it. */
const OPEN_BLOCKS = 2;

/** The top-level blocks of a whole document. */
export function parseBlocks(text: string): MarkedToken[] {
  return lex(normalize(text)).filter(isVisible);
}

/**
 * Parses a document that grows at its end, at the cost of its last blocks only. Finished blocks keep their identity.
 * A link definition reaches only the blocks that are open with it, so parse the finished text with `parseBlocks`.
 */
export class BlockStream {
  private settledText = "";
  private settled: MarkedToken[] = [];

  read(text: string): MarkedToken[] {
    const source = normalize(text);
    if (!source.startsWith(this.settledText)) {
      this.settledText = "";
      this.settled = [];
    }
    const start = this.settledText.length;
    const tail = source.slice(start);
    const tokens = lex(tail);
    const cut = lastSafeCut(tail, tokens);
    this.settled.push(...tokens.slice(0, cut.index).filter(isVisible));
    this.settledText = source.slice(0, start + cut.offset);
    return [...this.settled, ...tokens.slice(cut.index).filter(isVisible)];
  }
}

/** The start of the last block that follows a blank line and leaves enough blocks open. */
function lastSafeCut(source: string, tokens: MarkedToken[]): { index: number; offset: number } {
  let cut = { index: 0, offset: 0 };
  let remaining = tokens.filter(isVisible).length;
  let offset = 0;
  for (const [index, token] of tokens.entries()) {
    // `raw` is not always the exact source, and offsets mean nothing from there on.
    if (remaining < OPEN_BLOCKS || !source.startsWith(token.raw, offset)) break;
    if (isVisible(token)) {
      if (source.endsWith("\n\n", offset)) cut = { index, offset };
      remaining--;
    }
    offset += token.raw.length;
  }
  return cut;
}

/** Closes the emphasis, code span or link that the last line leaves open, so that its markers never flash by. */
export function mendLastBlock(blocks: MarkedToken[]): MarkedToken[] {
  return mendLast(blocks) as MarkedToken[];
}

function mendLast<T extends Token>(tokens: T[]): T[] {
  const last = tokens.at(-1);
  const mended = last && mend(last as MarkedToken);
  // Views compare blocks by `raw`, and a mended block must not pass for the plain one.
  return mended ? tokens.with(-1, { ...last, ...mended, raw: `${last.raw}\0` }) : tokens;
}

function mend(token: MarkedToken): { tokens: Token[] } | { items: Tokens.ListItem[] } | null {
  switch (token.type) {
    case "list": {
      const items = mendLast(token.items);
      return items === token.items ? null : { items };
    }
    case "list_item":
    case "blockquote": {
      const tokens = mendLast(token.tokens);
      return tokens === token.tokens ? null : { tokens };
    }
    case "paragraph":
    case "heading":
    case "text": {
      const lineStart = token.text.lastIndexOf("\n") + 1;
      const line = token.text.slice(lineStart).trimEnd();
      const closed = remend(line, { linkMode: "text-only", katex: false, htmlTags: false, singleTilde: false });
      return closed === line ? null : { tokens: Lexer.lexInline(token.text.slice(0, lineStart) + closed, OPTIONS) };
    }
    default:
      return null;
  }
}

function normalize(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

function isVisible(token: MarkedToken): boolean {
  return token.type !== "space" && token.type !== "def";
}

function lex(source: string): MarkedToken[] {
  try {
    return Lexer.lex(source, OPTIONS) as MarkedToken[];
  } catch {
    // Nesting deep enough to overflow the stack is shown as it was written.
    return [{ type: "code", raw: source, text: source }];
  }
}
