import { ChevronsDownUp, ChevronsUpDown, ListFilter, RefreshCw, Search, SearchX, Undo2 } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { ViewHeader } from "@/components/ui/sections";
import { Callout, EmptyState, Spinner } from "@/components/ui/states";
import { useSearchForm } from "./form";
import { describeCount, undoReplace, useReplacing } from "./replace";
import { ResultTree } from "./result-tree";
import { search, setCollapsed, useResults } from "./results";
import { SearchFields } from "./search-fields";

export function SearchView(): ReactNode {
  const { files, status, truncated, error, collapsed } = useResults();
  const { running, failures, undo } = useReplacing();
  const filtering = useSearchForm((form) => form.filtering);
  const tree = useRef<HTMLDivElement>(null);
  const allCollapsed = files.length > 0 && files.every(({ path }) => collapsed.has(path));

  return (
    <>
      <ViewHeader title={t("Search")}>
        {undo.length > 0 && (
          <IconButton
            size="sm"
            icon={Undo2}
            label={t("Undo the last replace")}
            disabled={running}
            onClick={undoReplace}
          />
        )}
        <IconButton
          size="sm"
          icon={ListFilter}
          label={t("Filter files")}
          pressed={filtering}
          // A filter that cannot be seen must not apply.
          onClick={() => useSearchForm.setState({ filtering: !filtering, include: "", exclude: "" })}
        />
        <IconButton
          size="sm"
          icon={RefreshCw}
          label={t("Search again")}
          disabled={status === "idle"}
          onClick={search}
        />
        <IconButton
          size="sm"
          icon={allCollapsed ? ChevronsUpDown : ChevronsDownUp}
          label={allCollapsed ? t("Expand all") : t("Collapse all")}
          disabled={files.length === 0}
          onClick={() =>
            setCollapsed(
              files.map(({ path }) => path),
              !allCollapsed,
            )
          }
        />
      </ViewHeader>
      <SearchFields onLeaveDown={() => tree.current?.focus()} />
      <div className="grid gap-2 px-2.5 pb-2 text-xs empty:hidden">
        {error && <Callout tone="danger">{error}</Callout>}
        {failures.length > 0 && (
          <Callout tone="danger" className="max-h-32 overflow-y-auto">
            <p className="font-medium">{t("These files were not changed:")}</p>
            {failures.map(({ path, reason }) => (
              <p key={path}>
                {path}: {reason}
              </p>
            ))}
          </Callout>
        )}
        {truncated && (
          <Callout tone="warning">{t("There are more results than can be listed. Narrow the search.")}</Callout>
        )}
        {(files.length > 0 || status === "searching") && (
          <p role="status" className="flex items-center gap-1.5 text-muted">
            {files.length > 0 ? describeCount(files) : t("Searching…")}
            {(running || status === "searching") && <Spinner />}
          </p>
        )}
      </div>
      {files.length > 0 ? (
        <ResultTree ref={tree} />
      ) : (
        <div className="max-h-64 min-h-0 flex-1">
          {status === "idle" && (
            <EmptyState
              icon={Search}
              title={t("Search the workspace")}
              description={t("Results appear as you type.")}
            />
          )}
          {status === "done" && !error && (
            <EmptyState
              icon={SearchX}
              title={t("No results")}
              description={t("Ignored files and binary files are not searched.")}
            />
          )}
        </div>
      )}
    </>
  );
}
