import type { MarkedToken, Token, Tokens } from "marked";
import remend from "remend";
import { lex, lexInline } from "./lexer";
import { isJoined, joinBlocks, splitBlock } from "./long-blocks";

/** A list, a table or an underlined heading can still swallow the block after it. */
const OPEN_BLOCKS = 2;
/** Of a list, table or paragraph that has grown past this, only the end is parsed again. */
const LONG_BLOCK_CHARS = 1500;
/** Mending takes quadratic time on a line with many links. A longer line shows its open markers instead. */
const MAX_MENDED_CHARS = 4000;

/** The top-level blocks of a whole document. */
export function parseBlocks(text: string): MarkedToken[] {
  return lex(normalize(text)).filter(isVisible);
}

/**
 * Parses a document that grows at its end, at the cost of its last blocks only. Finished blocks keep their identity.
 * Later text does not reach back: not a link definition, nor the blank line that makes a long list loose. So parse the
 * finished text with `parseBlocks`.
 */
export class BlockStream {
  #source = "";
  #settled: MarkedToken[] = [];
  /** The finished start of a long block, which `#open` carries on. */
  #begun: MarkedToken | null = null;
  #open = "";

  read(text: string): MarkedToken[] {
    const source = normalize(text);
    if (!source.startsWith(this.#source)) {
      this.#source = this.#open = "";
      this.#settled = [];
      this.#begun = null;
    }
    this.#open += source.slice(this.#source.length);
    this.#source = source;
    const tokens = lex(this.#open);
    const blocks = [...this.#settled, ...this.#carriedOn(tokens)];
    this.#settle(tokens);
    return blocks;
  }

  #settle(tokens: MarkedToken[]): void {
    const at = tokens.findLastIndex(({ type }) => type !== "space");
    const last = tokens[at];
    const split = last && last.raw.length > LONG_BLOCK_CHARS ? splitBlock(last) : null;
    if (split) {
      const blocks = this.#carriedOn([...tokens.slice(0, at), split.start]);
      this.#begun = blocks.pop() ?? null;
      this.#settled.push(...blocks);
      this.#open = split.rest.trimEnd() + this.#open.slice(this.#open.trimEnd().length);
      return;
    }
    const cut = lastSafeCut(this.#open, tokens);
    if (cut.index === 0) return;
    this.#settled.push(...this.#carriedOn(tokens.slice(0, cut.index)));
    this.#begun = null;
    this.#open = this.#open.slice(cut.offset);
  }

  /** The blocks among the first tokens of `#open`, with the begun one put back together. */
  #carriedOn(tokens: MarkedToken[]): MarkedToken[] {
    const blocks = tokens.filter(isVisible);
    if (!this.#begun) return blocks;
    const joined = blocks[0] && joinBlocks(this.#begun, blocks[0]);
    return joined ? blocks.with(0, joined) : [this.#begun, ...blocks];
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
    case "blockquote":
      return mendInside(token.tokens);
    case "paragraph":
      return isJoined(token.tokens) ? mendInside(token.tokens) : mendLastLine(token.text);
    case "heading":
    case "text":
      return mendLastLine(token.text);
    default:
      return null;
  }
}

function mendInside(children: Token[]): { tokens: Token[] } | null {
  const tokens = mendLast(children);
  return tokens === children ? null : { tokens };
}

function mendLastLine(text: string): { tokens: Token[] } | null {
  const lineStart = text.lastIndexOf("\n") + 1;
  const line = text.slice(lineStart).trimEnd();
  if (line.length > MAX_MENDED_CHARS) return null;
  const closed = remend(line, { linkMode: "text-only", katex: false, htmlTags: false, singleTilde: false });
  return closed === line ? null : { tokens: lexInline(text.slice(0, lineStart) + closed) };
}

function normalize(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

function isVisible(token: MarkedToken): boolean {
  return token.type !== "space" && token.type !== "def";
}
