import { useQuery } from "@tanstack/react-query";
import { Check, ChevronDown, ChevronUp, FileText, MessageSquarePlus, Send, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { trpc } from "@/components/api/client";
import { closeView, openFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { useSessionId } from "@/components/shell/route";
import { Button, IconButton } from "@/components/ui/button";
import { formatKeys } from "@/components/ui/keys";
import { Callout, EmptyState } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { ReviewHunk, ReviewScope } from "@/lib/review/types";
import { CAUTIONS } from "./cautions";
import { DiffBody, DiffHeader } from "./diff-editor";
import { FileState } from "./file-state";
import { Hunks, type HunksHandle } from "./hunks";
import { REVIEW_KEYS } from "./keys";
import { keep, revert, sendComments, stepFile } from "./review-actions";
import { type DiffControls, REVIEW_TAB, useComments, useDiffControls, useReview, writtenComments } from "./state";
import { useRefetchOnChange } from "./use-refetch";

export function ReviewTab(): ReactNode {
  const { scope, path } = useReview();
  const outdated = useSessionId() !== scope?.sessionId;
  useEffect(() => {
    if (outdated) closeView(REVIEW_TAB);
  }, [outdated]);
  if (!scope || !path || outdated) return null;
  return <FileReview key={`${scope.turnId}/${path}`} scope={scope} path={path} />;
}

function FileReview({ scope, path }: { scope: ReviewScope; path: string }): ReactNode {
  const { data: diff, error, refetch } = useQuery(trpc.review.diff.queryOptions({ ...scope, path }, { gcTime: 0 }));
  useRefetchOnChange(refetch, path);
  const commentCount = useComments((all) => writtenComments(all[scope.sessionId]).length);
  const [currentId, setCurrentId] = useState<string | null>(null);
  const drawn = useRef<HunksHandle>(null);
  const busy = useRef(false);
  const hunks = diff?.hunks ?? [];
  const current = hunks.find(({ id }) => id === currentId) ?? hunks.find(({ kept }) => !kept) ?? hunks[0];

  /** Keeps or reverts a hunk, or the whole file, and moves on to what is left to review. */
  async function decide(action: typeof revert, hunk?: ReviewHunk): Promise<void> {
    if (!diff || diff.state === "reverted" || busy.current) return;
    const at = hunk ? hunks.indexOf(hunk) : 0;
    const next = hunk && [...hunks.slice(at + 1), ...hunks.slice(0, at)].find(({ kept }) => !kept);
    busy.current = true;
    try {
      if (!(await action(scope, [{ ...diff, hunkId: hunk?.id }]))) return;
      if (next) setCurrentId(next.id);
      else await stepFile(scope, path, 1, true);
    } catch (failure) {
      reportError(failure);
    } finally {
      busy.current = false;
    }
  }

  const controls: DiffControls = {
    step(direction) {
      const next = current && hunks[hunks.indexOf(current) + direction];
      if (next) setCurrentId(next.id);
      else
        stepFile(scope, path, direction).then(
          (moved) => moved || setCurrentId(hunks.at(direction === 1 ? 0 : -1)?.id ?? null),
          reportError,
        );
    },
    keep: (whole) => void decide(keep, whole ? undefined : current),
    revert: (whole) => void decide(revert, whole ? undefined : current),
    comment: () => drawn.current?.comment(),
  };
  useEffect(() => {
    useDiffControls.setState(controls, true);
    return () => useDiffControls.setState(null, true);
  });

  if (diff === null) return <EmptyState icon={Check} title={t("No changes in {path}", { path })} />;
  const settled = !diff || diff.state === "reverted";
  return (
    <section data-review-diff aria-label={t("Review of {path}", { path })} className="flex h-full min-h-0 flex-col">
      <DiffHeader path={path} note={diff && <FileState file={diff} />}>
        <IconButton
          icon={ChevronUp}
          label={t("Previous change")}
          keys={REVIEW_KEYS.previous}
          onClick={() => controls.step(-1)}
        />
        <IconButton
          icon={ChevronDown}
          label={t("Next change")}
          keys={REVIEW_KEYS.next}
          onClick={() => controls.step(1)}
        />
        <IconButton
          icon={MessageSquarePlus}
          label={t("Comment on the selected lines")}
          keys={REVIEW_KEYS.comment}
          disabled={settled || diff.text.kind !== "text"}
          onClick={controls.comment}
        />
        <IconButton
          icon={FileText}
          label={t("Open file")}
          disabled={diff?.change === "delete"}
          onClick={() => openFile(path, { line: current && current.newStart + 1 })}
        />
        <Button
          needs="edit"
          size="sm"
          icon={Undo2}
          title={formatKeys(REVIEW_KEYS.revertFile)}
          disabled={settled}
          onClick={() => controls.revert(true)}
        >
          {t("Revert file")}
        </Button>
        <Button
          needs="edit"
          size="sm"
          variant="primary"
          icon={Check}
          title={formatKeys(REVIEW_KEYS.keepFile)}
          disabled={diff?.state !== "open"}
          onClick={() => controls.keep(true)}
        >
          {t("Keep file")}
        </Button>
      </DiffHeader>
      {diff?.caution && (
        <Callout tone="warning" className="shrink-0 rounded-none! text-xs">
          {CAUTIONS[diff.caution]}
        </Callout>
      )}
      {diff?.state === "reverted" ? (
        <EmptyState icon={Undo2} title={t("Nothing is left of the agent's changes to this file")} />
      ) : (
        <DiffBody path={path} text={diff?.text} error={error?.message}>
          {(editor) =>
            diff && (
              <Hunks
                ref={drawn}
                editor={editor}
                sessionId={scope.sessionId}
                diff={diff}
                current={current}
                onCaret={setCurrentId}
                onKeep={(hunk) => (hunk.kept ? keep(scope, [{ ...diff, hunkId: hunk.id }], false) : decide(keep, hunk))}
                onRevert={(hunk) => decide(revert, hunk)}
              />
            )
          }
        </DiffBody>
      )}
      {commentCount > 0 && (
        <div className="flex shrink-0 items-center justify-between gap-3 border-t bg-panel px-3 py-1.5 text-xs">
          <span className="text-muted">{t("Comments not sent yet: {count}", { count: commentCount })}</span>
          <Button needs="edit" size="sm" variant="primary" icon={Send} onClick={() => sendComments(scope.sessionId)}>
            {t("Send to the agent")}
          </Button>
        </div>
      )}
    </section>
  );
}
