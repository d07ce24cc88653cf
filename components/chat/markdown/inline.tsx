import { decodeNamedCharacterReference } from "decode-named-character-reference";
import type { MarkedToken, Token } from "marked";
import { Fragment, memo, type ReactNode } from "react";
import { t } from "@/components/i18n";
import { fileReference, splitFileReferences } from "@/lib/markdown/links";
import { FileLink, Link, Picture } from "./links";

/** Renders a list whose items are known by their position, as everything in a growing document is. */
export function positional<T>(items: T[], render: (item: T, last: boolean) => ReactNode): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: see above
  return items.map((item, index) => <Fragment key={index}>{render(item, index === items.length - 1)}</Fragment>);
}

/** Inside a link, nothing else becomes one. */
export function inline(tokens: Token[], inLink = false): ReactNode {
  return positional(tokens, (token) => span(token as MarkedToken, inLink));
}

/** The finished runs of a long paragraph keep their tokens, so only the last is drawn again. */
const Run = memo(function Run({ tokens, inLink }: { tokens: Token[]; inLink: boolean }) {
  return inline(tokens, inLink);
});

function span(token: MarkedToken, inLink: boolean): ReactNode {
  switch (token.type) {
    case "text":
      if (token.tokens) return <Run tokens={token.tokens} inLink={inLink} />;
      return inLink ? decodeEntities(token.text) : prose(decodeEntities(token.text));
    case "escape":
      return token.text;
    case "strong":
      return <strong>{inline(token.tokens, inLink)}</strong>;
    case "em":
      return <em>{inline(token.tokens, inLink)}</em>;
    case "del":
      return <del>{inline(token.tokens, inLink)}</del>;
    case "codespan": {
      const reference = inLink ? null : fileReference(token.text);
      const code = <code>{token.text}</code>;
      return reference ? <FileLink reference={reference}>{code}</FileLink> : code;
    }
    case "link":
      return <Link href={decodeEntities(token.href)}>{inline(token.tokens, true)}</Link>;
    case "image":
      return <Picture src={decodeEntities(token.href)} alt={token.text} inLink={inLink} />;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label={t("Done")} />;
    // The parser lets no tag through but <br>.
    case "html":
    case "br":
      return <br />;
    default:
      return token.raw;
  }
}

function prose(text: string): ReactNode {
  const pieces = splitFileReferences(text);
  if (pieces.every((piece) => typeof piece === "string")) return text;
  return positional(pieces, (piece) =>
    typeof piece === "string" ? piece : <FileLink reference={piece.reference}>{piece.text}</FileLink>,
  );
}

function decodeEntities(text: string): string {
  return text.replace(/&([a-z][a-z\d]{1,31});/gi, (entity, name) => decodeNamedCharacterReference(name) || entity);
}
