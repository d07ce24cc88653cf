import { CircleCheck, CircleX, Info, MessageSquarePlus, SearchX, TriangleAlert } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { VList } from "virtua";
import { openFile, useActiveFile } from "@/components/editor/open";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { openSettings } from "@/components/shell/layout";
import { Button, IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { moveFocusByArrows } from "@/components/ui/keys";
import { Badge, Callout, EmptyState } from "@/components/ui/states";
import type { Problem } from "@/server/languages/types";
import { needsAttention, serverOf, useLanguages } from "./store";
import { addProblemsToChat, originOf } from "./to-chat";

const LOOKS = {
  error: { icon: CircleX, ink: "text-danger", label: t("Error") },
  warning: { icon: TriangleAlert, ink: "text-warning", label: t("Warning") },
  info: { icon: Info, ink: "text-accent", label: t("Note") },
};

export function ProblemsPanel(): ReactNode {
  const { problems, counts } = useLanguages();
  const path = useActiveFile();
  const server = useLanguages((state) => serverOf(path, state));
  const [filter, setFilter] = useState("");
  const listed = problems.filter(({ severity }) => severity !== "hint");
  const wanted = filter.trim().toLowerCase();
  const shown = listed.filter((problem) =>
    `${problem.path} ${problem.message} ${originOf(problem)}`.toLowerCase().includes(wanted),
  );
  const total = counts.error + counts.warning + counts.info;
  return (
    <div className="flex h-full flex-col">
      {needsAttention(server) && (
        <Callout tone="warning" className="m-2 mb-0 text-xs">
          <span className="line-clamp-3">{server.detail}</span>
          <button type="button" className="font-medium underline" onClick={() => openSettings("languages")}>
            {t("Language servers")}
          </button>
        </Callout>
      )}
      {listed.length === 0 ? (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <EmptyState
            icon={CircleCheck}
            title={t("No problems found")}
            description={t("Files are checked while they are open, and when an agent edits them.")}
          />
        </div>
      ) : (
        <>
          <div className="flex items-center gap-2 px-2 py-1.5">
            <Input
              aria-label={t("Filter problems")}
              placeholder={t("Filter problems")}
              className="h-6.5! max-w-64 text-xs"
              value={filter}
              onChange={(event) => setFilter(event.target.value)}
            />
            <span className="mr-auto text-muted text-xs">
              {total > listed.length && t("Showing {shown} of {total}", { shown: listed.length, total })}
            </span>
            <Button
              size="sm"
              variant="ghost"
              icon={MessageSquarePlus}
              disabled={shown.length === 0}
              onClick={() => addProblemsToChat(shown)}
            >
              {t("Add all to Chat")}
            </Button>
          </div>
          {shown.length === 0 ? (
            <EmptyState icon={SearchX} title={t("No problem matches the filter")} />
          ) : (
            <ProblemList problems={shown} />
          )}
        </>
      )}
    </div>
  );
}

function ProblemList({ problems }: { problems: Problem[] }): ReactNode {
  const byFile = new Map<string, Problem[]>();
  for (const problem of problems) byFile.set(problem.path, [...(byFile.get(problem.path) ?? []), problem]);
  const rows = [...byFile].flatMap(([path, own]) => [{ path, count: own.length }, ...own]);
  return (
    <VList data={rows} role="group" aria-label={t("Problems")} className="min-h-0 flex-1" onKeyDown={moveFocus}>
      {(row, index) =>
        "count" in row ? (
          <div key={row.path} className="flex h-6.5 items-center gap-1.5 px-3">
            <FileIcon path={row.path} />
            <span className="truncate font-medium">{row.path}</span>
            <Badge>{row.count}</Badge>
          </div>
        ) : (
          <ProblemRow key={index} problem={row} />
        )
      }
    </VList>
  );
}

function ProblemRow({ problem }: { problem: Problem }): ReactNode {
  const { path, line, column, message, severity } = problem;
  const { icon: Icon, ink, label } = LOOKS[severity === "hint" ? "info" : severity];
  return (
    <div className="flex items-center pr-2 focus-within:bg-hover hover:bg-hover">
      <button
        type="button"
        data-problem
        title={message}
        onClick={() => openFile(path, { line, column })}
        className="-outline-offset-2 flex min-h-6.5 min-w-0 flex-1 items-center gap-1.5 pr-1 pl-7 text-left"
      >
        <Icon role="img" aria-label={label} className={`size-3.5 shrink-0 ${ink}`} />
        <span className="truncate">{message}</span>
        <span className="shrink-0 text-muted text-xs">
          <span className="max-sm:hidden">{originOf(problem)}</span> {line}:{column}
        </span>
      </button>
      <IconButton
        size="sm"
        icon={MessageSquarePlus}
        label={t("Add to Chat")}
        onClick={() => addProblemsToChat([problem])}
      />
    </div>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const holdsFocus = (row: HTMLElement): boolean => row.parentElement?.contains(document.activeElement) ?? false;
  moveFocusByArrows(event, () => event.currentTarget.querySelectorAll("[data-problem]"), holdsFocus);
}
