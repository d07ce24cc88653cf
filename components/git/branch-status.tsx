import { ArrowDown, ArrowUp, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { StatusItem } from "@/components/ui/sections";
import { Spinner } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { RepositoryStatus } from "@/lib/git/types";
import { withGitActions } from "./commands";
import { useGitWork } from "./state";
import { useGitStatus } from "./status";

export function branchName({ branch, head }: RepositoryStatus): string {
  return branch ?? head?.slice(0, 7) ?? "";
}

export function BranchStatus(): ReactNode {
  const status = useGitStatus();
  const task = useGitWork((work) => work.task);
  if (status?.state !== "repository") return null;
  const dirty = status.conflicts.length + status.staged.length + status.unstaged.length > 0;
  const on = (action: Parameters<typeof withGitActions>[0]) => () => void withGitActions(action).catch(reportError);
  return (
    <>
      <StatusItem label={t("Switch branch")} onClick={on((git) => git.switchBranch())}>
        {task && task !== "other" ? <Spinner /> : <GitBranch aria-hidden />}
        <span className="max-w-56 truncate">
          {branchName(status)}
          {dirty && "*"}
        </span>
        {status.operation && <span className="text-warning">({status.operation})</span>}
      </StatusItem>
      {status.behind > 0 && (
        <StatusItem label={t("Pull")} onClick={on((git) => git.pull())}>
          <ArrowDown aria-hidden />
          {status.behind}
        </StatusItem>
      )}
      {status.ahead > 0 && (
        <StatusItem label={t("Push")} onClick={on((git) => git.push())}>
          <ArrowUp aria-hidden />
          {status.ahead}
        </StatusItem>
      )}
    </>
  );
}
