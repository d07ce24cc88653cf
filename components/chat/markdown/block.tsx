import type { MarkedToken, Token, Tokens } from "marked";
import { createElement, memo, type ReactNode } from "react";
import { CodeBlock } from "./code-block";
import { inline, positional } from "./inline";

interface Props<T> {
  token: T;
  /** More text may still be added to it. */
  growing: boolean;
  /** The whole document is known. The same source can then read differently, as link definitions come last. */
  final: boolean;
}

function sameSource<T extends Token>(a: Props<T>, b: Props<T>): boolean {
  if (a.growing !== b.growing) return false;
  if (a.token === b.token) return true;
  return a.token.raw === b.token.raw && !(b.final && b.token.raw.includes("]"));
}

export const Block = memo(function Block({ token, growing, final }: Props<MarkedToken>): ReactNode {
  switch (token.type) {
    case "heading":
      return createElement(`h${token.depth}`, null, inline(token.tokens));
    case "paragraph":
      return <p>{inline(token.tokens)}</p>;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/[\s:{]/)[0] ?? ""} growing={growing} />;
    case "blockquote":
      return <blockquote>{blocks(token.tokens, growing, final)}</blockquote>;
    case "list": {
      const items = positional(token.items, (item, last) => (
        <ListItem token={item} growing={growing && last} final={final} />
      ));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return <Table table={token} />;
    case "hr":
      return <hr />;
    case "space":
    case "def":
      return null;
    default:
      return inline([token]);
  }
}, sameSource);

function blocks(tokens: Token[], growing: boolean, final: boolean): ReactNode {
  return positional(tokens, (token, last) => (
    <Block token={token as MarkedToken} growing={growing && last} final={final} />
  ));
}

const ListItem = memo(
  function ListItem({ token, growing, final }: Props<Tokens.ListItem>) {
    return <li className={token.task ? "task" : undefined}>{blocks(token.tokens, growing, final)}</li>;
  },
  (a, b) => a.token.loose === b.token.loose && sameSource(a, b),
);

function Table({ table }: { table: Tokens.Table }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard
    <div className="table-scroller" tabIndex={0}>
      <table>
        <thead>
          <TableRow cells={table.header} />
        </thead>
        <tbody>
          {positional(table.rows, (cells) => (
            <TableRow cells={cells} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

const TableRow = memo(
  function TableRow({ cells }: { cells: Tokens.TableCell[] }) {
    return (
      <tr>
        {positional(cells, ({ header, align, tokens }) =>
          createElement(header ? "th" : "td", { style: align ? { textAlign: align } : undefined }, inline(tokens)),
        )}
      </tr>
    );
  },
  ({ cells: a }, { cells: b }) =>
    a === b ||
    (a.length === b.length &&
      a.every(({ text, align }, at) => text === b[at]?.text && align === b[at]?.align && !text.includes("]"))),
);
