import { type ReactNode, useDeferredValue, useEffect, useState } from "react";
import { Markdown } from "@/components/chat/markdown";
import type { DocumentClient } from "@/lib/documents/client";
import { parentOf } from "@/lib/files";
import { previewKind } from "./file-kinds";
import { ImageView } from "./media-view";

/** Renders the live text, unsaved typing included. */
export function TextPreview({ client }: { client: DocumentClient }): ReactNode {
  const [live, setLive] = useState(client.text);
  const text = useDeferredValue(live);
  useEffect(() => {
    const update = (): void => setLive(client.text);
    update();
    return client.on({ edits: update, typed: update });
  }, [client]);

  const { path } = client;
  if (previewKind(path) === "svg")
    return <ImageView path={path} src={`data:image/svg+xml,${encodeURIComponent(text)}`} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <article tabIndex={0} className="h-full overflow-y-auto px-6 py-4 text-base">
      <Markdown
        text={text.replace(/^---\n(.*?)\n---\n/s, "```yaml\n$1\n```\n")}
        folder={parentOf(path)}
        className="mx-auto max-w-3xl"
      />
    </article>
  );
}
