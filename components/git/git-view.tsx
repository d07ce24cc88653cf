import { ArrowDown, ArrowUp, Check, CircleAlert, Ellipsis, GitBranch, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { formatKeys, isComposing } from "@/components/ui/keys";
import { Menu, type MenuItem } from "@/components/ui/menu";
import { ViewHeader } from "@/components/ui/sections";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { cloneRepository, newWorktreeSession } from "@/components/workspaces/actions";
import type { RepositoryStatus } from "@/lib/git/types";
import * as git from "./actions";
import { branchName } from "./branch-status";
import { ChangeList } from "./change-list";
import { useCommitMessage, useGitWork, useWantsMessageFocus } from "./state";
import { useGitStatus } from "./status";

const MORE: MenuItem[] = [
  { label: t("Fetch"), run: git.fetchRemotes },
  { label: t("Amend last commit"), run: () => git.commit(true) },
  "separator",
  { label: t("New branch"), run: git.createBranch },
  { label: t("Delete a branch"), run: git.deleteBranch },
  { label: t("New session in a worktree"), run: newWorktreeSession },
];

export function GitView(): ReactNode {
  const status = useGitStatus();
  const error = useGitWork((work) => work.error);
  useEffect(() => void api.git.refresh.mutate({ workspaceId }).catch(reportError), []);
  return (
    <>
      <ViewHeader title={t("Source Control")}>
        <IconButton size="sm" icon={RefreshCw} label={t("Refresh")} onClick={git.refresh} />
        {status?.state === "repository" && (
          <Menu align="end" items={MORE}>
            <IconButton size="sm" icon={Ellipsis} needs="run" label={t("More git actions")} />
          </Menu>
        )}
      </ViewHeader>
      {error && (
        <Callout tone="danger" className="mx-3 mb-2 max-h-48 shrink-0 overflow-y-auto whitespace-pre-wrap text-xs">
          {error}
        </Callout>
      )}
      {!status && <Loading />}
      {status?.state === "failed" && (
        <EmptyState icon={CircleAlert} title={t("Git cannot read this folder")} description={status.message} />
      )}
      {status?.state === "none" && (
        <EmptyState
          icon={GitBranch}
          title={t("Not a git repository")}
          description={t("Start one here, or clone one as a new workspace.")}
        >
          <Button needs="run" variant="primary" onClick={git.initRepository}>
            {t("Initialize repository")}
          </Button>
          <Button needs="admin" onClick={cloneRepository}>
            {t("Clone a repository")}
          </Button>
        </EmptyState>
      )}
      {status?.state === "repository" && <Repository status={status} />}
    </>
  );
}

function Repository({ status }: { status: RepositoryStatus }): ReactNode {
  const task = useGitWork((work) => work.task);
  const { conflicts, staged, unstaged, operation, ahead, behind, upstream, omitted } = status;
  const clean = conflicts.length + staged.length + unstaged.length === 0;
  return (
    <>
      <div hidden={!can("run")} className="grid shrink-0 grid-cols-1 gap-2 px-3 pb-2">
        <div className="flex items-center gap-1">
          <Button
            size="sm"
            icon={GitBranch}
            title={t("Switch branch")}
            onClick={git.switchBranch}
            className="min-w-0 flex-1 justify-start! [&_svg]:shrink-0"
          >
            <span className="truncate">{branchName(status)}</span>
          </Button>
          <Button
            size="sm"
            icon={ArrowDown}
            busy={task === "pull"}
            aria-label={t("Pull")}
            title={t("Pull")}
            onClick={git.pull}
          >
            {behind > 0 && behind}
          </Button>
          <Button
            size="sm"
            icon={ArrowUp}
            busy={task === "push"}
            aria-label={t("Push")}
            title={upstream ? t("Push to {upstream}", { upstream }) : t("Publish this branch")}
            onClick={git.push}
          >
            {ahead > 0 && ahead}
          </Button>
        </div>
        <CommitMessage />
        <div className="flex gap-2">
          {operation && <Button onClick={git.abort}>{t("Abort")}</Button>}
          <Button
            variant="primary"
            icon={Check}
            className="flex-1"
            busy={task === "commit"}
            disabled={conflicts.length > 0 || (clean && !operation)}
            onClick={() => git.commit()}
          >
            {operation
              ? t("Finish {operation}", { operation })
              : staged.length > 0 || clean
                ? t("Commit")
                : t("Commit all")}
          </Button>
        </div>
        {omitted > 0 && (
          <Callout className="text-xs">{t("{count} more changes are not listed.", { count: omitted })}</Callout>
        )}
      </div>
      {clean ? (
        <div className="min-h-0 flex-1">
          <EmptyState icon={Check} title={t("No changes")} description={t("Everything here is committed.")} />
        </div>
      ) : (
        <ChangeList status={status} />
      )}
    </>
  );
}

function CommitMessage(): ReactNode {
  const { text } = useCommitMessage();
  const box = useRef<HTMLTextAreaElement>(null);
  const wantsFocus = useWantsMessageFocus();
  useEffect(() => {
    if (!wantsFocus) return;
    box.current?.focus();
    useWantsMessageFocus.setState(false, true);
  }, [wantsFocus]);
  return (
    <Textarea
      ref={box}
      rows={2}
      aria-label={t("Commit message")}
      placeholder={t("Message ({keys} to commit)", { keys: formatKeys("$mod+Enter") })}
      className="field-sizing-content max-h-48 min-h-14 resize-none"
      value={text}
      onChange={(event) => useCommitMessage.setState({ text: event.target.value })}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || isComposing(event)) return;
        event.preventDefault();
        void git.commit();
      }}
    />
  );
}
