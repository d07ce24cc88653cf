import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useBackends } from "@/components/api/backends";
import { trpc } from "@/components/api/client";
import { DiffList } from "@/components/chat/log/diff-view";
import { Markdown } from "@/components/chat/markdown";
import { t } from "@/components/i18n";
import { showSession, stopSession } from "@/components/sessions/actions";
import { keepInSight } from "@/components/sessions/attention";
import { Status } from "@/components/sessions/status";
import { Button } from "@/components/ui/button";
import { formatCost, formatCount, formatDuration } from "@/components/ui/format";
import { Callout, Loading } from "@/components/ui/states";
import { isActive } from "@/lib/session/sub-agents";
import type { SessionSummary } from "@/lib/session/types";

const PREVIEW_LINES = 40;
const WORKING_REFRESH_MS = 5000;
const UNKNOWN = "–";

interface ResultColumnProps {
  session: SessionSummary;
  onOpen(): void;
  /** The button that takes this result. */
  children: ReactNode;
}

/** What one session has done in its copy. */
export function ResultColumn({ session, onOpen, children }: ResultColumnProps): ReactNode {
  const { id, config, status, task } = session;
  const backend = useBackends((list) => list?.backends.find((known) => known.id === config.backend));
  const name = backend?.name ?? config.backend;
  const model = backend?.models.find((known) => known.id === config.model)?.name ?? config.model ?? t("Default model");
  const { data, error, refetch } = useQuery(
    trpc.subSessions.work.queryOptions(
      { sessionId: id },
      { gcTime: 0, refetchInterval: status === "working" && WORKING_REFRESH_MS },
    ),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new status means new work to show
  useEffect(() => void refetch(), [status, refetch]);
  useEffect(() => keepInSight(id), [id]);
  const costUsd = task?.costUsd ?? null;
  const changes = data?.changes;

  return (
    <section
      aria-label={`${name}, ${model}`}
      className="flex min-w-[min(20rem,88%)] flex-1 basis-0 snap-start flex-col"
    >
      <div className="grid grid-cols-1 gap-2.5 border-b px-4 py-3">
        <div className="flex items-baseline gap-2 text-xs">
          <h3 className="shrink-0 font-semibold text-sm">{name}</h3>
          <span className="mr-auto truncate text-muted">{model}</span>
          <span className="self-center">
            <Status session={session} />
          </span>
        </div>
        <dl className="grid grid-cols-4 gap-2">
          <Figure name={t("Time")}>{data?.durationMs ? formatDuration(data.durationMs) : UNKNOWN}</Figure>
          <Figure name={t("Cost")}>{costUsd === null ? UNKNOWN : formatCost(costUsd)}</Figure>
          <Figure name={t("Tokens")}>{data?.tokens ? formatCount(data.tokens) : UNKNOWN}</Figure>
          <Figure name={t("Lines")}>
            <span className="text-success">+{formatCount(changes?.added ?? 0)}</span>{" "}
            <span className="text-danger">−{formatCount(changes?.removed ?? 0)}</span>
          </Figure>
        </dl>
        <div className="flex flex-wrap gap-1.5">
          {children}
          <Button
            size="sm"
            onClick={() => {
              onOpen();
              showSession(session);
            }}
          >
            {t("Open session")}
          </Button>
          {isActive(session) && (
            <Button needs="run" size="sm" onClick={() => stopSession(session)}>
              {t("Stop")}
            </Button>
          )}
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long diff must scroll by keyboard */}
      <div tabIndex={0} className="grid min-h-0 flex-1 auto-rows-max grid-cols-1 gap-2 overflow-y-auto px-4 py-3">
        {error && <Callout tone="danger">{error.message}</Callout>}
        {!data && !error && <Loading />}
        {data?.reply && <Markdown text={data.reply} />}
        {changes && <DiffList rowKey={`copy/${id}`} diffs={changes.files} previewLines={PREVIEW_LINES} elsewhere />}
        {changes?.total === 0 && <p className="text-muted text-xs">{t("No changes to merge.")}</p>}
        {changes && changes.total > changes.files.length && (
          <p className="text-muted text-xs">
            {t("{count} more changes are not listed.", { count: changes.total - changes.files.length })}
          </p>
        )}
      </div>
    </section>
  );
}

function Figure({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt className="text-muted text-xs">{name}</dt>
      <dd className="whitespace-nowrap font-medium tabular-nums">{children}</dd>
    </div>
  );
}
