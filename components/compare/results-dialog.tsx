import { useMutation } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { boot, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { titleOf, useSessionList } from "@/components/sessions/list";
import { oldestFirst } from "@/components/sessions/tree";
import { Button } from "@/components/ui/button";
import { confirm, Dialog, showDialog } from "@/components/ui/dialog";
import { Callout, Loading } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import { switchWorkspace } from "@/components/workspaces/actions";
import { listPaths } from "@/lib/git/paths";
import { isActive } from "@/lib/session/sub-agents";
import type { SessionSummary } from "@/lib/session/types";
import { ResultColumn } from "./result-column";

type Subject = { comparisonId: string } | { sessionId: string };

export function showResults(subject: Subject): Promise<void> {
  return showDialog<void>((close) => <ResultsDialog subject={subject} close={() => close()} />);
}

function ResultsDialog({ subject, close }: { subject: Subject; close(): void }): ReactNode {
  const belongs = ({ id, comparisonId }: SessionSummary): boolean =>
    "sessionId" in subject ? id === subject.sessionId : comparisonId === subject.comparisonId;
  const members = useSessionList(useShallow(({ sessions }) => oldestFirst(sessions?.filter(belongs) ?? [])));
  const [first] = members;
  const several = members.length > 1;

  function leave(discarded: SessionSummary[]): void {
    close();
    if (discarded.some((session) => session.workspaceId === workspaceId))
      switchWorkspace(boot.workspace.parentId ?? "");
  }

  const keep = useMutation({
    async mutationFn(session: SessionSummary): Promise<void> {
      const title = t("Keep this result?");
      const description = t(
        "Its changes are merged into your files. The other sessions and their changes are deleted.",
      );
      if (several && !(await confirm({ title, description, action: t("Keep and merge") }))) return;
      const result = await api.subSessions.keep.mutate({ sessionId: session.id });
      if (result.state === "conflicts") {
        throw new Error(
          t(
            "Your files have changed since, and these conflict: {paths}. Nothing was merged or deleted. Open the session, resolve them under Review, and try again.",
            { paths: listPaths(result.paths) },
          ),
        );
      }
      toast.success(result.state === "merged" ? t("Merged into your files") : t("There was nothing to merge"));
      leave(members.filter(({ id }) => id !== session.id));
    },
  });
  const discard = useMutation({
    async mutationFn({ id }: SessionSummary): Promise<void> {
      const description = t("The sessions are deleted, with every change that has not been merged.");
      if (!(await confirm({ title: t("Discard all results?"), description, action: t("Discard all"), danger: true })))
        return;
      await api.subSessions.discardComparison.mutate({ sessionId: id });
      leave(members);
    },
  });
  const failure = keep.error ?? discard.error;
  const busy = keep.isPending || discard.isPending;

  return (
    <Dialog
      title={several ? t("Compare results") : t("Changes in the copy")}
      description={first && titleOf(first)}
      size={several ? "xl" : "lg"}
      bare
      onClose={close}
      footer={
        <>
          {first?.comparisonId && (
            <Button
              needs="run"
              className="mr-auto"
              busy={discard.isPending}
              disabled={busy}
              onClick={() => discard.mutate(first)}
            >
              {t("Discard all")}
            </Button>
          )}
          <Button onClick={close}>{t("Decide later")}</Button>
        </>
      }
    >
      <div className="flex h-full flex-col">
        {failure && (
          <Callout tone="danger" className="mx-4 mt-3">
            {failure.message}
          </Callout>
        )}
        {!first && <Loading />}
        <div className="flex min-h-0 flex-1 snap-x divide-x overflow-x-auto">
          {members.map((session) => (
            <ResultColumn key={session.id} session={session} onOpen={close}>
              <Button
                size="sm"
                needs="run"
                variant="primary"
                icon={GitMerge}
                busy={keep.isPending && keep.variables.id === session.id}
                disabled={busy || isActive(session)}
                onClick={() => keep.mutate(session)}
              >
                {several ? t("Keep this one") : t("Merge back")}
              </Button>
            </ResultColumn>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
