import { t } from "@/components/i18n";
import { openSessionId } from "@/components/session/store";
import type { Command } from "@/components/shell/command";
import { showSidebar } from "@/components/shell/layout";
import type { ReviewScope } from "@/lib/review/types";
import { openReview } from "./actions";
import { REVIEW_KEYS } from "./keys";
import { type DiffControls, useComments, useDiffControls, useReview, writtenComments } from "./state";

function currentScope(): ReviewScope | null {
  const [sessionId, { scope }] = [openSessionId(), useReview.getState()];
  return sessionId === null ? null : scope?.sessionId === sessionId ? scope : { sessionId };
}

/** These keys change files, so they stay with the text box or terminal that someone is typing in. */
function diffHasKeyboard(): boolean {
  const focused = document.activeElement;
  const inDiff = focused?.closest("[data-review-diff]") && !focused.closest("[data-review-comment]");
  return useDiffControls.getState() !== null && Boolean(inDiff || !focused?.closest("textarea, .monaco-editor"));
}

function inDiff(id: keyof typeof REVIEW_KEYS, title: string, action: (controls: DiffControls) => void): Command {
  const run = (): void => {
    const controls = useDiffControls.getState();
    if (controls) action(controls);
  };
  return { id: `review.${id}`, title, keys: REVIEW_KEYS[id], when: diffHasKeyboard, run };
}

function inSession(
  id: string,
  title: string,
  action: (actions: typeof import("./review-actions"), scope: ReviewScope) => unknown,
): Command {
  const run = async (): Promise<unknown> => {
    const scope = currentScope();
    return scope && action(await import("./review-actions"), scope);
  };
  return { id: `review.${id}`, title, needs: "edit", when: () => openSessionId() !== null, run };
}

export const reviewCommands: Command[] = [
  {
    id: "review.open",
    title: t("Review: Show the Agent's Changes"),
    keys: REVIEW_KEYS.open,
    run() {
      const scope = currentScope();
      if (scope) openReview(scope);
      else showSidebar("review");
    },
  },
  inDiff("next", t("Review: Next Change"), (diff) => diff.step(1)),
  inDiff("previous", t("Review: Previous Change"), (diff) => diff.step(-1)),
  inDiff("keep", t("Review: Keep Change"), (diff) => diff.keep(false)),
  inDiff("revert", t("Review: Revert Change"), (diff) => diff.revert(false)),
  inDiff("keepFile", t("Review: Keep File"), (diff) => diff.keep(true)),
  inDiff("revertFile", t("Review: Revert File"), (diff) => diff.revert(true)),
  inDiff("comment", t("Review: Comment on This Line"), (diff) => diff.comment()),
  inSession("keepAll", t("Review: Keep All"), (review, scope) => review.keepAll(scope)),
  inSession("revertAll", t("Review: Revert All"), (review, scope) => review.revertAll(scope)),
  {
    ...inSession("send", t("Review: Send Comments to the Agent"), (review, { sessionId }) =>
      review.sendComments(sessionId),
    ),
    when: () => writtenComments(useComments.getState()[openSessionId() ?? ""]).length > 0,
  },
];
