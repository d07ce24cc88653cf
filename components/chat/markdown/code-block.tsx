import { type ReactNode, useMemo } from "react";
import { t } from "@/components/i18n";
import { CopyButton } from "../copy-button";
import { useHighlighter } from "./use-highlighter";

interface CodeBlockProps {
  code: string;
  language: string;
  growing: boolean;
}

/** A growing block is laid out in runs of lines, so that the browser lays out only the last run again. */
const RUN_OF_LINES = /(?:[^\n]*\n){1,40}|[^\n]+/g;

export function CodeBlock({ code, language, growing }: CodeBlockProps): ReactNode {
  const highlight = useHighlighter(language !== "" && !growing, code.length);
  const content = useMemo(
    () => (growing ? runsOfLines(code) : highlight(code, language.toLowerCase())),
    [code, growing, highlight, language],
  );
  return (
    <div className="overflow-hidden rounded-lg border bg-panel">
      <div className="flex h-7 select-none items-center justify-between pr-1 pl-3 text-faint text-xs">
        <span className="truncate">{language}</span>
        <CopyButton label={t("Copy code")} text={() => code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines must scroll by keyboard */}
      <pre tabIndex={0} className="overflow-x-auto px-3 pb-2.5 font-mono text-xs leading-5">
        <code>{content}</code>
      </pre>
    </div>
  );
}

function runsOfLines(code: string): ReactNode {
  return Array.from(code.matchAll(RUN_OF_LINES), (run) => (
    <span key={run.index} className="block">
      {run[0]}
    </span>
  ));
}
