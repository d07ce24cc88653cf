import { Lexer, Marked, type MarkedToken, type Token } from "marked";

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

export function lex(source: string): MarkedToken[] {
  try {
    return Lexer.lex(source, OPTIONS) as MarkedToken[];
  } catch {
    // Nesting deep enough to overflow the stack is shown as it was written.
    return [{ type: "code", raw: source, text: source }];
  }
}

export function lexInline(source: string): Token[] {
  return Lexer.lexInline(source, OPTIONS);
}
