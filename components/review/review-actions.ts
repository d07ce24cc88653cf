import { FileDiff } from "lucide-react";
import { api, queryClient, trpc } from "@/components/api/client";
import { openView } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { sendMessage } from "@/components/session/store";
import { showChat, showSidebar, useNarrow } from "@/components/shell/layout";
import { confirm } from "@/components/ui/dialog";
import { lazyComponent } from "@/components/ui/lazy";
import { reportError, toast } from "@/components/ui/toast";
import { nameOf } from "@/lib/files";
import { commentsMessage } from "@/lib/review/comments";
import type { ReviewedFile, ReviewScope } from "@/lib/review/types";
import type { Target } from "@/server/checkpoints/review";
import { REVIEW_TAB, updateComments, useComments, useReview, writtenComments } from "./state";

const ReviewTab = lazyComponent(async () => (await import("./review-tab")).ReviewTab);

async function filesOf(scope: ReviewScope): Promise<ReviewedFile[]> {
  return (await api.review.list.query(scope)).files;
}

export function showDiff(scope: ReviewScope, path: string, focus = true): void {
  useReview.setState({ scope, path, wantsFocus: focus });
  openView({
    id: REVIEW_TAB,
    title: t("{name} (review)", { name: nameOf(path) }),
    icon: FileDiff,
    component: ReviewTab,
  });
}

/** Opens the list and, where there is room for both, the first file that is left to review. */
export async function startReview({ path, ...scope }: ReviewScope & { path?: string }): Promise<void> {
  useReview.setState({ scope });
  showSidebar("review");
  if (path) return showDiff(scope, path);
  if (useNarrow.getState()) return;
  const files = await filesOf(scope);
  const first = files.find(({ state }) => state === "open") ?? files[0];
  if (first) showDiff(scope, first.path);
}

/** Goes to the neighbouring file, or to the nearest that is left to review. False if there is none. */
export async function stepFile(
  scope: ReviewScope,
  path: string,
  direction: 1 | -1,
  onlyOpen = false,
): Promise<boolean> {
  const all = await filesOf(scope);
  const files = direction === 1 ? all : all.toReversed();
  const at = files.findIndex((file) => file.path === path);
  const next = [...files.slice(at + 1), ...files.slice(0, Math.max(at, 0))].find(
    ({ state }) => !onlyOpen || state === "open",
  );
  if (next && useReview.getState().path === path) showDiff(scope, next.path);
  return next !== undefined;
}

function targetsOf(targets: Target[]): Target[] {
  return targets.map(({ path, revision, hunkId }) => ({ path, revision, hunkId }));
}

/** Resolves once the panel shows the result. False if it failed, which has been reported. */
async function change(work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    reportError(error);
    return false;
  } finally {
    await queryClient.invalidateQueries(trpc.review.pathFilter());
  }
}

export function keep(scope: ReviewScope, targets: Target[], kept = true): Promise<boolean> {
  return change(() => api.review.keep.mutate({ ...scope, targets: targetsOf(targets), kept }));
}

export function revert(scope: ReviewScope, targets: Target[]): Promise<boolean> {
  return change(async () => {
    const number = await api.review.revert.mutate({ ...scope, targets: targetsOf(targets) });
    const onClick = (): unknown => change(() => api.review.restore.mutate({ ...scope, revert: number }));
    toast(t("Reverted"), { id: "reverted", action: { label: t("Restore"), onClick } });
  });
}

export async function keepAll(scope: ReviewScope): Promise<void> {
  await keep(
    scope,
    (await filesOf(scope)).filter(({ state }) => state === "open"),
  );
}

/** Leaves alone the files that are flagged, or kept. */
export async function revertAll(scope: ReviewScope): Promise<void> {
  const files = (await filesOf(scope)).filter(({ state, caution }) => state === "open" && !caution);
  if (files.length === 0) return void toast(t("No file can be reverted without a closer look."));
  const title = t("Revert the agent's changes to {count} file(s)?", { count: files.length });
  const description = t("Files that are flagged, or that you have kept whole, stay as they are.");
  if (await confirm({ title, description, action: t("Revert"), danger: true })) await revert(scope, files);
}

/** The comments come back if the message is refused. */
export async function sendComments(sessionId: string): Promise<void> {
  const comments = writtenComments(useComments.getState()[sessionId]);
  if (comments.length === 0) return;
  updateComments(sessionId, () => []);
  showChat();
  try {
    await sendMessage({ text: commentsMessage(t("Please address these review comments."), comments), attachments: [] });
  } catch (error) {
    updateComments(sessionId, (since) => [...comments, ...since]);
    reportError(error);
  }
}
