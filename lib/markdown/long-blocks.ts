import type { MarkedToken, Tokens } from "marked";
import { lexInline } from "./lexer";

/** Emphasis or a link that opened within this many characters of a paragraph's end may still close. */
const OPEN_PROSE_CHARS = 400;
/** A letter after a space or a Chinese stop. No block can start with one. */
const PROSE_BREAK = /(?<=[\s。，])\p{L}/u;

/** A block's finished start, and a source that parses as the rest of it. */
export interface Split {
  start: MarkedToken;
  rest: string;
}

/** Null for a kind of block that cannot be taken up in the middle. */
export function splitBlock(block: MarkedToken): Split | null {
  if (block.type === "list" && block.items.length > 2) {
    // The last item may yet turn out to be a rule, or a line of the one before it.
    const rest = block.items.slice(-2).map(({ raw }) => raw);
    return { start: { ...block, items: block.items.slice(0, -2) }, rest: rest.join("") };
  }
  if (block.type === "table" && block.rows.length > 2) {
    const lines = block.raw.trimEnd().split("\n");
    const rest = [...lines.slice(0, 2), ...lines.slice(-2)];
    return { start: { ...block, rows: block.rows.slice(0, -2) }, rest: rest.join("\n") };
  }
  return block.type === "paragraph" ? splitParagraph(block) : null;
}

function splitParagraph(paragraph: Tokens.Paragraph): Split | null {
  const { text, tokens } = paragraph;
  let offset = 0;
  for (const { type, raw } of tokens) {
    const from = Math.max(0, text.length - 2 * OPEN_PROSE_CHARS - offset);
    const found = type === "text" ? raw.slice(from).search(PROSE_BREAK) : -1;
    const cut = offset + from + found;
    if (found >= 0 && cut <= text.length - OPEN_PROSE_CHARS) {
      const start = text.slice(0, cut);
      return { start: { ...paragraph, text: start, tokens: lexInline(start) }, rest: text.slice(cut) };
    }
    offset += raw.length;
  }
  return null;
}

/** Puts the pieces of one block together again, or returns null if `next` is of another kind. */
export function joinBlocks(start: MarkedToken, next: MarkedToken): MarkedToken | null {
  const raw = start.raw + next.raw;
  if (start.type === "list" && next.type === "list") return { ...start, raw, items: [...start.items, ...next.items] };
  if (start.type === "table" && next.type === "table") return { ...start, raw, rows: [...start.rows, ...next.rows] };
  if (start.type !== "paragraph" || next.type !== "paragraph") return null;
  return { ...start, raw, text: start.text + next.text, tokens: [...runsOf(start), ...runsOf(next)] };
}

/** Each piece of a paragraph stays one token with tokens of its own, which a view need not draw again. */
function runsOf({ text, tokens }: Tokens.Paragraph): Tokens.Paragraph["tokens"] {
  return isJoined(tokens) ? tokens : [{ type: "text", raw: text, text, tokens }];
}

export function isJoined([first]: Tokens.Paragraph["tokens"]): boolean {
  return first?.type === "text" && first.tokens !== undefined;
}
