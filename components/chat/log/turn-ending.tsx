import clsx from "clsx";
import { GitFork, RotateCcw, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useBackends } from "@/components/api/backends";
import { t } from "@/components/i18n";
import { openReview } from "@/components/review/actions";
import { currentSession, openSessionId, useBusy, useSession } from "@/components/session/store";
import { Button, IconButton } from "@/components/ui/button";
import { formatCost, formatCount, formatDuration } from "@/components/ui/format";
import { Menu, type MenuItem } from "@/components/ui/menu";
import type { Turn, TurnChanges } from "@/lib/session/types";
import { CopyButton } from "../copy-button";
import { canRetry, fork, retryLastTurn, undoFrom } from "../turn-actions";
import { ChangeSummary } from "./diff-view";
import { OutcomeView } from "./outcome";

const LISTED_FILES = 5;

export function TurnEnding({ turn }: { turn: Turn }): ReactNode {
  const last = useSession((session) => session?.head.turnCount === turn.index + 1);
  const busy = useBusy();
  const reply = turn.parts.flatMap((part) => (part.type === "text" ? [part.text.trim()] : []));
  return (
    <div className="grid grid-cols-1 gap-2 pt-1 pb-3">
      <OutcomeView turn={turn} last={last} />
      {turn.changes && <Changes turnId={turn.id} changes={turn.changes} />}
      <div className="-ml-1 flex items-center gap-0.5">
        {reply.length > 0 && <CopyButton label={t("Copy reply")} text={() => reply.join("\n\n")} />}
        {last && canRetry(turn) && (
          <IconButton
            size="sm"
            icon={RotateCcw}
            needs="run"
            label={t("Retry")}
            disabled={busy}
            onClick={retryLastTurn}
          />
        )}
        <IconButton
          size="sm"
          needs="run"
          icon={Undo2}
          label={last ? t("Undo") : t("Undo from here")}
          disabled={busy}
          onClick={() => undoFrom(turn)}
        />
        <Menu items={() => forkItems(turn)}>
          <IconButton size="sm" icon={GitFork} needs="run" label={t("Fork")} />
        </Menu>
        <Usage turn={turn} />
      </div>
    </div>
  );
}

function forkItems(turn: Turn): MenuItem[] {
  const config = currentSession()?.head.config ?? turn.config;
  const others = useBackends.getState()?.backends.filter(({ id, state }) => id !== config.backend && state === "ready");
  return [
    {
      label: t("Fork from here"),
      description: t("A new session with the conversation up to this turn"),
      icon: GitFork,
      run: () => fork(turn),
    },
    Boolean(others?.length) && { heading: t("Fork onto another agent") },
    ...(others ?? []).map(({ id, name }) => ({
      label: name,
      run: () => fork(turn, { backend: id, model: null, mode: config.mode }),
    })),
  ];
}

function Usage({ turn: { usage, startedAt, endedAt, outcome } }: { turn: Turn }): ReactNode {
  const facts = [
    // An interrupted turn is closed at the next start, so its length would include the downtime.
    endedAt !== null && outcome?.reason !== "interrupted" && formatDuration(endedAt - startedAt),
    usage &&
      t("{input} in, {output} out", { input: formatCount(usage.inputTokens), output: formatCount(usage.outputTokens) }),
    usage && usage.costUsd !== null && formatCost(usage.costUsd),
  ];
  return (
    <span
      title={t("Time, tokens and cost of this turn")}
      className="ml-auto truncate pl-2 text-faint text-xs tabular-nums"
    >
      {facts.filter(Boolean).join(" · ")}
    </span>
  );
}

function Changes({ turnId, changes: { files, total, gap } }: { turnId: string; changes: TurnChanges }): ReactNode {
  const review = (path?: string): void => openReview({ sessionId: openSessionId() ?? "", turnId, path });
  const listed = files.slice(0, LISTED_FILES);
  const note = gap && <p className={clsx("wrap-anywhere text-faint text-xs", total > 0 && "px-2.5 py-1.5")}>{gap}</p>;
  if (total === 0) return note;
  return (
    <div className="overflow-hidden rounded-lg border">
      <div className="flex h-9 items-center justify-between border-b bg-panel pr-1.5 pl-2.5">
        <span className="font-medium text-xs">
          {total === 1 ? t("1 file changed") : t("{count} files changed", { count: total })}
        </span>
        <Button needs="view" size="sm" onClick={() => review()}>
          {t("Review changes")}
        </Button>
      </div>
      {listed.map((file) => (
        <button
          key={file.path}
          type="button"
          onClick={() => review(file.path)}
          className="flex h-7 w-full items-center gap-2 px-2.5 text-left hover:bg-hover"
        >
          <ChangeSummary file={file} />
        </button>
      ))}
      {total > listed.length && (
        <p className="px-2.5 py-1.5 text-muted text-xs">{t("and {count} more", { count: total - listed.length })}</p>
      )}
      {note}
    </div>
  );
}
