import clsx from "clsx";
import { memo, type ReactNode, useMemo } from "react";
import { VList } from "virtua";
import { openFile } from "@/components/editor/open";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { Badge, Spinner } from "@/components/ui/states";
import type { ChangedFile, FileDiff } from "@/lib/session/types";
import { type PatchLine, patchLines } from "@/lib/text/patch";
import { useHighlighter } from "../markdown/use-highlighter";
import { useExpanded } from "./expanded";
import { useWholeText } from "./use-whole-text";

const PREVIEW_FILES = 5;
/** A longer diff scrolls inside its card, and only the lines in sight are drawn. */
const MAX_INLINE_LINES = 150;
const MAX_LINE_CHARS = 5000;
const MORE = "flex h-7 w-full items-center justify-center gap-1.5 text-muted text-xs hover:bg-hover hover:text-fg";

interface DiffListProps {
  rowKey: string;
  diffs: FileDiff[];
  previewLines: number;
  /** The files are another workspace's, and cannot be opened here. */
  elsewhere?: boolean;
}

export function DiffList({ rowKey, diffs, previewLines, elsewhere }: DiffListProps): ReactNode {
  const [all, showAll] = useExpanded(`${rowKey}/files`, diffs.length <= PREVIEW_FILES);
  return (
    <>
      {(all ? diffs : diffs.slice(0, PREVIEW_FILES)).map((diff, index) => {
        const key = `${rowKey}/diff/${index}`;
        return <DiffView key={key} stateKey={key} diff={diff} previewLines={previewLines} elsewhere={elsewhere} />;
      })}
      {!all && (
        <button type="button" aria-expanded={false} onClick={showAll} className={`${MORE} rounded-lg border`}>
          {t("Show all {count} files", { count: diffs.length })}
        </button>
      )}
    </>
  );
}

function DiffView({
  stateKey,
  diff,
  previewLines,
  elsewhere,
}: { stateKey: string; diff: FileDiff } & Omit<DiffListProps, "rowKey" | "diffs">) {
  const [expanded, toggle] = useExpanded(stateKey);
  const { text, whole, loading, error } = useWholeText(diff.patch, expanded);
  const lines = useMemo(() => patchLines(text), [text]);
  const language = diff.path.split(".").at(-1)?.toLowerCase() ?? "";
  const firstChange = lines.find(({ kind }) => kind === "added" || kind === "removed")?.number;
  const shown = expanded && whole ? lines : lines.slice(0, previewLines);
  const line = (value: PatchLine, index: number) => <Line key={index} line={value} language={language} />;
  return (
    <div className="overflow-hidden rounded-lg border bg-canvas">
      <button
        type="button"
        title={elsewhere ? diff.path : t("Open {path}", { path: diff.path })}
        disabled={elsewhere || diff.change === "delete"}
        onClick={() => openFile(diff.path, { line: firstChange })}
        className="flex h-8 w-full items-center gap-2 bg-panel px-2.5 text-left enabled:hover:bg-hover"
      >
        <ChangeSummary file={diff} />
      </button>
      <div className="border-t font-mono text-xs leading-5 empty:hidden">
        {shown.length > MAX_INLINE_LINES ? (
          <VList data={shown} tabIndex={0} style={{ height: "26rem" }}>
            {line}
          </VList>
        ) : (
          shown.map(line)
        )}
      </div>
      {error && <p className="px-2.5 py-1 text-danger text-xs">{error}</p>}
      {(lines.length > previewLines || !whole) && (
        <button type="button" aria-expanded={expanded} onClick={toggle} className={`${MORE} border-t`}>
          {loading && <Spinner />}
          {expanded ? t("Show less") : t("Show the whole diff")}
        </button>
      )}
    </div>
  );
}

/** A file's icon, path and line counts, for a flex row. */
export function ChangeSummary({ file: { path, change, added, removed } }: { file: ChangedFile }): ReactNode {
  return (
    <>
      <FileIcon path={path} />
      <span className="truncate text-xs">{path}</span>
      {change === "create" && <Badge tone="success">{t("New")}</Badge>}
      {change === "delete" && <Badge tone="danger">{t("Deleted")}</Badge>}
      <span className="ml-auto flex shrink-0 gap-1.5 font-mono text-xs">
        {added > 0 && <span className="text-success">+{added}</span>}
        {removed > 0 && <span className="text-danger">−{removed}</span>}
      </span>
    </>
  );
}

const LINE_STYLES = {
  added: { sign: "+", fill: "bg-success-soft", ink: "text-success" },
  removed: { sign: "−", fill: "bg-danger-soft", ink: "text-danger" },
  context: { sign: "", fill: "", ink: "" },
};

const Line = memo(function Line({ line: { kind, text, number }, language }: { line: PatchLine; language: string }) {
  const highlight = useHighlighter(kind !== "gap", text.length);
  if (kind === "gap") return <div className="select-none bg-panel pl-5 text-faint">⋯</div>;
  const { sign, fill, ink } = LINE_STYLES[kind];
  return (
    <div className={clsx("flex", fill)}>
      <span className="min-w-9 shrink-0 select-none pl-1 text-right text-faint" aria-hidden>
        {number}
      </span>
      <span className={clsx("w-5 shrink-0 select-none text-center", ink)}>{sign}</span>
      <code className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-2 [tab-size:2]">
        {highlight(text.slice(0, MAX_LINE_CHARS), language)}
        {text.length > MAX_LINE_CHARS && "…"}
      </code>
    </div>
  );
});
