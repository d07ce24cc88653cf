import { create } from "zustand";
import { persist } from "zustand/middleware";
import { storageScope } from "@/components/api/boot";
import type { LineComment } from "@/lib/review/comments";
import type { ReviewScope } from "@/lib/review/types";

export const REVIEW_TAB = "review";

interface ReviewState {
  /** It counts only while its session is the open one. */
  scope: ReviewScope | null;
  path: string | null;
  /** True while the diff is asked to take the focus, which it may not be mounted for yet. */
  wantsFocus: boolean;
}

export const useReview = create<ReviewState>(() => ({ scope: null, path: null, wantsFocus: false }));

/** What the keyboard can do to the diff that is shown. */
export interface DiffControls {
  step(direction: 1 | -1): void;
  keep(whole: boolean): void;
  revert(whole: boolean): void;
  comment(): void;
}

export const useDiffControls = create<DiffControls | null>(() => null);

/** Comments that have not been sent, by session. They outlast a reload. */
export const useComments = create<Record<string, LineComment[] | undefined>>()(
  persist(() => ({}), { name: `review-comments:${storageScope}` }),
);

export function updateComments(sessionId: string, change: (comments: LineComment[]) => LineComment[]): void {
  useComments.setState((all) => {
    const comments = change(all[sessionId] ?? []);
    return { [sessionId]: comments.length > 0 ? comments : undefined };
  });
}

export function writtenComments(comments: LineComment[] = []): LineComment[] {
  return comments.filter(({ text }) => text.trim());
}
