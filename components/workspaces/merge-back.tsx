import { useMutation } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { openFile } from "@/components/editor/open";
import { useGitStatus } from "@/components/git/status";
import { t } from "@/components/i18n";
import { currentSession, sendMessage, useSession } from "@/components/session/store";
import { showChat, showSidebar } from "@/components/shell/layout";
import { Button } from "@/components/ui/button";
import { promptText } from "@/components/ui/dialog";
import { Callout } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { removeWorktree, switchWorkspace } from "./actions";

/** The foot of the review panel in a worktree. */
export function MergeBack({ parentId }: { parentId: string }): ReactNode {
  const status = useGitStatus();
  const repository = status?.state === "repository" ? status : null;
  const conflicts = repository?.conflicts.map(({ path }) => path) ?? [];
  const merge = useMutation(trpc.workspaces.mergeWorktree.mutationOptions());
  const dirty = repository !== null && repository.staged.length + repository.unstaged.length > 0;

  async function start(): Promise<void> {
    const initial = currentSession()?.head.title || t("Changes from a worktree");
    const message =
      dirty && !repository.operation
        ? await promptText({
            title: t("Commit and merge back"),
            label: t("Commit message"),
            action: t("Merge"),
            initial,
          })
        : initial;
    if (message) merge.mutate({ workspaceId, message });
  }

  return (
    <section
      aria-label={t("Worktree")}
      className="grid max-h-[50%] shrink-0 grid-cols-1 gap-2 overflow-y-auto border-t p-3 text-xs"
    >
      {conflicts.length > 0 ? (
        <Conflicts paths={conflicts} />
      ) : merge.error ? (
        <Callout tone="danger">{merge.error.message}</Callout>
      ) : merge.data && merge.data.state !== "conflicts" && !dirty ? (
        <Callout>
          <p>
            {merge.data.state === "merged"
              ? t("Merged into the main workspace.")
              : t("The main workspace already has everything.")}
          </p>
          <div className="mt-2 flex flex-wrap gap-1.5">
            <Button size="sm" onClick={() => switchWorkspace(parentId)}>
              {t("Go there")}
            </Button>
            <Button size="sm" onClick={removeWorktree}>
              {t("Remove worktree")}
            </Button>
          </div>
        </Callout>
      ) : (
        <p className="text-muted leading-relaxed">
          {t("Changes in this worktree reach the main workspace when you merge them back.")}
        </p>
      )}
      <Button variant="primary" icon={GitMerge} busy={merge.isPending} disabled={conflicts.length > 0} onClick={start}>
        {t("Merge back")}
      </Button>
    </section>
  );
}

function Conflicts({ paths }: { paths: string[] }): ReactNode {
  const hasSession = useSession((session) => session !== null);
  function askAgent(): void {
    const text = t(
      "A merge into this worktree has conflicts. Resolve them, keeping what both sides meant, and stage each file:",
    );
    sendMessage({ text: [text, ...paths.map((path) => `- ${path}`)].join("\n"), attachments: [] }).catch(reportError);
    showChat();
  }
  return (
    <Callout tone="warning">
      <p>{t("These files conflict. The main workspace is untouched. Resolve them here, then merge back again.")}</p>
      <ul className="mt-1.5">
        {paths.map((path) => (
          <li key={path}>
            <button type="button" className="min-h-6 text-left font-medium underline" onClick={() => openFile(path)}>
              {path}
            </button>
          </li>
        ))}
      </ul>
      <div className="mt-2 flex flex-wrap gap-1.5">
        {hasSession && (
          <Button size="sm" onClick={askAgent}>
            {t("Ask the agent")}
          </Button>
        )}
        <Button size="sm" onClick={() => showSidebar("git")}>
          {t("Source Control")}
        </Button>
      </div>
    </Callout>
  );
}
