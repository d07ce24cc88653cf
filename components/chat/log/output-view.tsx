import { Download } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { VList } from "virtua";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import type { Clipped } from "@/lib/session/types";
import { CopyButton } from "../copy-button";
import { blobUrl, useWholeText } from "./use-whole-text";

/** Browsers cap the height of an element, so of a longer text only the two ends are shown. */
const MAX_SHOWN_CHARS = 2_000_000;
/** A few thousand characters that end with a line where they can. */
const BLOCK = /.{1,4000}(?:\n|$)|.{1,4000}/gs;
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes start with ESC
const TERMINAL_CODES = /\x1b\[[0-9;?]*[a-zA-Z]/g;
const TEXT = "wrap-anywhere whitespace-pre-wrap px-3 font-mono text-xs leading-5";

interface OutputViewProps {
  label: string;
  content: Clipped;
  /** Keeps the end in view while it grows. */
  follow?: boolean;
}

export function OutputView({ label, content, follow }: OutputViewProps): ReactNode {
  const [wanted, setWanted] = useState(false);
  const { text, whole, loading, error } = useWholeText(content, wanted);
  const clipped = content.blob !== null;
  return (
    <div className="pb-2">
      <div className="flex h-7 items-center gap-1 pr-1 pl-3 text-faint text-xs">
        <span className="mr-auto">{label}</span>
        {!whole && (
          <Button size="sm" variant="ghost" busy={loading} onClick={() => setWanted(error === undefined)}>
            {t("Show all {count} characters", { count: formatCount(content.size) })}
          </Button>
        )}
        {content.blob && (
          <a
            href={blobUrl(content.blob)}
            download="output.txt"
            aria-label={t("Download")}
            title={t("Download")}
            className="grid size-6 place-items-center rounded-md text-muted hover:bg-hover"
          >
            <Download className="size-3.5" aria-hidden />
          </a>
        )}
        {whole && <CopyButton label={t("Copy")} text={() => text} />}
      </div>
      {error && <p className="px-3 text-danger text-xs">{error}</p>}
      {clipped && whole ? (
        <LongText text={text} />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <div tabIndex={0} className={`flex max-h-52 overflow-y-auto ${follow ? "flex-col-reverse" : "flex-col"}`}>
          <pre className={TEXT}>{text.replace(TERMINAL_CODES, "").trimEnd()}</pre>
        </div>
      )}
    </div>
  );
}

function LongText({ text }: { text: string }): ReactNode {
  const blocks = useMemo(() => bothEnds(text).replace(TERMINAL_CODES, "").match(BLOCK) ?? [], [text]);
  return (
    <VList data={blocks} tabIndex={0} style={{ height: "24rem" }}>
      {(block) => <pre className={TEXT}>{block}</pre>}
    </VList>
  );
}

function bothEnds(text: string): string {
  if (text.length <= MAX_SHOWN_CHARS) return text;
  const note = t("{count} characters are left out here. Download the output to read them.", {
    count: formatCount(text.length - MAX_SHOWN_CHARS),
  });
  return `${text.slice(0, MAX_SHOWN_CHARS / 2)}\n\n[${note}]\n\n${text.slice(-MAX_SHOWN_CHARS / 2)}`;
}
