import { useQuery } from "@tanstack/react-query";
import { Check, CheckCheck, CircleAlert, FileDiff, Send, Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { boot } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { ChangeRow, GroupHeader } from "@/components/git/change-row";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";
import { Button, IconButton } from "@/components/ui/button";
import { Select } from "@/components/ui/fields";
import { ViewHeader } from "@/components/ui/sections";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { MergeBack } from "@/components/workspaces/merge-back";
import { placeOf } from "@/lib/review/comments";
import type { ReviewedFile, ReviewScope } from "@/lib/review/types";
import { FileState } from "./file-state";
import { keep, keepAll, revert, revertAll, sendComments, showDiff } from "./review-actions";
import { updateComments, useComments, useReview, writtenComments } from "./state";
import { useRefetchOnChange } from "./use-refetch";

const MAX_TURN_LABEL_CHARS = 60;

export function ReviewView(): ReactNode {
  const sessionId = useSession((session) => session?.head.id);
  const { parentId } = boot.workspace;
  return (
    <>
      <ViewHeader title={t("Review")} />
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
        {sessionId ? <SessionReview key={sessionId} sessionId={sessionId} /> : <NothingToReview />}
      </div>
      {parentId && <MergeBack parentId={parentId} />}
    </>
  );
}

function NothingToReview(): ReactNode {
  return (
    <EmptyState
      icon={FileDiff}
      title={t("Nothing to review")}
      description={t("Files that the agent changes show here when its turn ends.")}
    />
  );
}

function SessionReview({ sessionId }: { sessionId: string }): ReactNode {
  const turns = useSession((session) => session?.turns)?.filter(({ changes }) => changes?.total) ?? [];
  const chosen = useReview((state) => state.scope?.turnId);
  const scope = { sessionId, turnId: turns.find(({ id }) => id === chosen)?.id };
  const { data, error, refetch } = useQuery(trpc.review.list.queryOptions(scope));
  useRefetchOnChange(refetch);
  const open = data?.files.some(({ state }) => state === "open");
  return (
    <>
      {turns.length > 0 && (
        <div className="px-3 pb-1">
          <Select
            aria-label={t("Changes to review")}
            value={scope.turnId ?? ""}
            onChange={({ target }) => useReview.setState({ scope: { sessionId, turnId: target.value || undefined } })}
          >
            <option value="">{t("Whole session")}</option>
            {turns.toReversed().map(({ id, index, messages }) => (
              <option key={id} value={id}>
                {t("Turn {number}: {text}", {
                  number: index + 1,
                  text:
                    messages.find(({ visibility }) => visibility === "visible")?.text.slice(0, MAX_TURN_LABEL_CHARS) ??
                    "",
                })}
              </option>
            ))}
          </Select>
        </div>
      )}
      {data?.gaps.map((gap) => (
        <Callout key={gap} tone="warning" className="mx-3 my-1 text-xs">
          {gap}
        </Callout>
      ))}
      {error ? (
        <EmptyState icon={CircleAlert} title={t("The changes cannot be shown")} description={error.message} />
      ) : !data ? (
        <Loading />
      ) : data.files.length === 0 ? (
        <NothingToReview />
      ) : (
        <section aria-label={t("Changed files")}>
          <GroupHeader title={t("Changed files")} count={data.total}>
            <IconButton
              size="sm"
              icon={Undo2}
              needs="edit"
              label={t("Revert all")}
              disabled={!open}
              onClick={() => revertAll(scope).catch(reportError)}
            />
            <IconButton
              size="sm"
              icon={CheckCheck}
              needs="edit"
              label={t("Keep all")}
              disabled={!open}
              onClick={() => keepAll(scope).catch(reportError)}
            />
          </GroupHeader>
          {data.files.map((file) => (
            <FileRow key={file.path} scope={scope} file={file} />
          ))}
          {data.total > data.files.length && (
            <p className="px-3 py-2 text-muted text-xs">
              {t("{count} more changes are not listed.", { count: data.total - data.files.length })}
            </p>
          )}
        </section>
      )}
      <Comments sessionId={sessionId} />
    </>
  );
}

function FileRow({ scope, file }: { scope: ReviewScope; file: ReviewedFile }): ReactNode {
  const selected = useReview((state) => state.path === file.path && state.scope?.sessionId === scope.sessionId);
  const actions = file.state === "open" && (
    <>
      {!file.caution && (
        <IconButton
          size="sm"
          icon={Undo2}
          needs="edit"
          label={t("Revert file")}
          onClick={() => revert(scope, [file])}
        />
      )}
      <IconButton size="sm" icon={Check} needs="edit" label={t("Keep file")} onClick={() => keep(scope, [file])} />
    </>
  );
  return (
    <ChangeRow path={file.path} selected={selected} actions={actions} onOpen={() => showDiff(scope, file.path)}>
      <FileState file={file} />
    </ChangeRow>
  );
}

function Comments({ sessionId }: { sessionId: string }): ReactNode {
  const comments = writtenComments(useComments((all) => all[sessionId]));
  if (comments.length === 0) return null;
  return (
    <section aria-label={t("Comments")} className="mt-2 border-t py-1">
      <GroupHeader title={t("Comments")} count={comments.length}>
        <Button size="sm" icon={Send} onClick={() => sendComments(sessionId)}>
          {t("Send to the agent")}
        </Button>
      </GroupHeader>
      {comments.map((comment) => (
        <div key={comment.id} className="mx-1 flex items-start rounded-md py-1 pr-1 hover:bg-hover">
          <button
            type="button"
            className="min-w-0 flex-1 px-2 text-left"
            onClick={() => showDiff({ sessionId }, comment.path)}
          >
            <span className="block truncate text-muted text-xs">{placeOf(comment)}</span>
            <span className="wrap-anywhere line-clamp-2">{comment.text}</span>
          </button>
          <IconButton
            size="sm"
            icon={X}
            label={t("Delete comment")}
            onClick={() => updateComments(sessionId, (all) => all.filter(({ id }) => id !== comment.id))}
          />
        </div>
      ))}
    </section>
  );
}
