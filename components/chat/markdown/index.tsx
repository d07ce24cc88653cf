import "./markdown.css";
import { clsx } from "clsx";
import { memo, useMemo, useState } from "react";
import { BlockStream, mendLastBlock, parseBlocks } from "@/lib/markdown/blocks";
import { Block } from "./block";
import { LinkFolder } from "./links";

interface MarkdownProps {
  text: string;
  /** The text is still growing at its end. */
  streaming?: boolean;
  /** The workspace folder that relative links and images start from. */
  folder?: string;
  className?: string;
}

/** Renders untrusted Markdown: no raw HTML, no remote images, and links only to the web or to workspace files. */
export const Markdown = memo(function Markdown({ text, streaming = false, folder = "", className }: MarkdownProps) {
  const [stream] = useState(() => new BlockStream());
  const blocks = useMemo(
    () => (streaming ? mendLastBlock(stream.read(text)) : parseBlocks(text)),
    [stream, streaming, text],
  );
  return (
    <LinkFolder value={folder}>
      <div className={clsx("markdown", className)}>
        {blocks.map((token, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a block's position is its identity
          <Block key={index} token={token} growing={streaming && index === blocks.length - 1} final={!streaming} />
        ))}
      </div>
    </LinkFolder>
  );
});
