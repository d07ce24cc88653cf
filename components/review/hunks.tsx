import clsx from "clsx";
import { Check, MessageSquarePlus, Undo2 } from "lucide-react";
import type { editor } from "monaco-editor/editor";
import { nanoid } from "nanoid";
import { type ReactNode, type Ref, useEffect, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { Zone } from "@/components/editor/zone";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { formatKeys, isTouchScreen } from "@/components/ui/keys";
import { relocate } from "@/lib/review/comments";
import type { ReviewDiff, ReviewHunk } from "@/lib/review/types";
import { CommentBox } from "./comment-box";
import { REVIEW_KEYS } from "./keys";
import { updateComments, useComments, useReview } from "./state";

const BAR_PX = isTouchScreen() ? 40 : 32;
/** Each bar is a widget of its own, so in a long diff only those around the screen are drawn. */
const MAX_BARS = 100;

export interface HunksHandle {
  /** On the selection, or the line with the caret. */
  comment(): void;
}

interface HunksProps {
  ref: Ref<HunksHandle>;
  editor: editor.ICodeEditor;
  sessionId: string;
  diff: ReviewDiff;
  current: ReviewHunk | undefined;
  onCaret(hunkId: string): void;
  onKeep(hunk: ReviewHunk): void;
  onRevert(hunk: ReviewHunk): void;
}

/** The bar above each hunk, and the comments, drawn on the diff's new side. */
export function Hunks({ ref, editor, sessionId, diff, current, onCaret, onKeep, onRevert }: HunksProps): ReactNode {
  const { path, hunks } = diff;
  const comments = useComments((all) => all[sessionId])?.filter((comment) => comment.path === path) ?? [];
  const [freshId, setFreshId] = useState<string | null>(null);
  const [firstBar, setFirstBar] = useState(0);
  const movedByCaret = useRef(false);

  function comment(first: number, last: number): void {
    const lines = editor.getModel()?.getLinesContent() ?? [];
    const line = Math.min(first, lines.length);
    const id = nanoid();
    updateComments(sessionId, (all) => [
      ...all,
      { id, path, line, quote: lines.slice(line - 1, Math.max(last, line)), text: "" },
    ]);
    editor.revealLineInCenterIfOutsideViewport(Math.max(last, line));
    setFreshId(id);
  }

  useImperativeHandle(ref, () => ({
    comment() {
      const { startLineNumber = 1, endLineNumber = 1, endColumn = 1 } = editor.getSelection() ?? {};
      comment(startLineNumber, endColumn === 1 ? endLineNumber - 1 : endLineNumber);
    },
  }));

  useEffect(() => {
    const lines = editor.getModel()?.getLinesContent() ?? [];
    updateComments(sessionId, (all) =>
      all.map((each) => (each.path === path ? { ...each, line: relocate(each, lines) } : each)),
    );
  }, [editor, sessionId, path]);

  const currentLine = current ? current.newStart + 1 : null;
  useEffect(() => {
    if (currentLine === null || movedByCaret.current) return;
    editor.setPosition({ lineNumber: currentLine, column: 1 });
    editor.revealLinesInCenterIfOutsideViewport(Math.max(1, currentLine - 1), currentLine);
  }, [editor, currentLine]);
  useEffect(() => {
    movedByCaret.current = false;
  });

  useEffect(() => {
    const listeners = [
      editor.onDidChangeCursorPosition(({ position, source }) => {
        const hunk = hunks.findLast(({ newStart }) => newStart < position.lineNumber) ?? hunks[0];
        if (!hunk || hunk === current || (source !== "mouse" && source !== "keyboard")) return;
        movedByCaret.current = true;
        onCaret(hunk.id);
      }),
      editor.onDidScrollChange(() => {
        const top = editor.getVisibleRanges()[0]?.startLineNumber ?? 0;
        const first = hunks.findLastIndex(({ newStart }) => newStart < top);
        const step = MAX_BARS / 4;
        if (hunks.length > MAX_BARS) setFirstBar(Math.max(0, Math.floor(first / step) - 1) * step);
      }),
    ];
    return () => {
      for (const listener of listeners) listener.dispose();
    };
  }, [editor, hunks, current, onCaret]);

  const wantsFocus = useReview((state) => state.wantsFocus);
  // Before the paint, so that a key pressed at the sight of the diff reaches it.
  useLayoutEffect(() => {
    if (!wantsFocus) return;
    editor.focus();
    useReview.setState({ wantsFocus: false });
  }, [editor, wantsFocus]);

  return (
    <>
      {hunks.slice(firstBar, firstBar + MAX_BARS).map((hunk, offset) => {
        const label = t("Change {number} of {count}", { number: firstBar + offset + 1, count: hunks.length });
        return (
          <Zone key={hunk.id} editor={editor} afterLine={hunk.newStart} height={BAR_PX} order={0}>
            <fieldset
              aria-label={label}
              aria-current={hunk === current}
              className={clsx(
                "flex h-full min-w-0 items-center gap-1 border-l-2 pr-4 pl-2.5 text-xs",
                hunk === current ? "border-accent bg-accent-soft" : "border-transparent bg-panel",
              )}
            >
              <span className="mr-auto truncate text-muted">{label}</span>
              <Button
                needs="edit"
                size="sm"
                variant="ghost"
                icon={MessageSquarePlus}
                title={formatKeys(REVIEW_KEYS.comment)}
                onClick={() => comment(hunk.newStart + 1, hunk.newEnd)}
              >
                {t("Comment")}
              </Button>
              <Button
                needs="edit"
                size="sm"
                variant="ghost"
                icon={Undo2}
                title={formatKeys(REVIEW_KEYS.revert)}
                onClick={() => onRevert(hunk)}
              >
                {t("Revert")}
              </Button>
              <Button
                needs="edit"
                size="sm"
                variant={hunk.kept ? "ghost" : "secondary"}
                icon={Check}
                title={formatKeys(REVIEW_KEYS.keep)}
                className={clsx(hunk.kept && "text-success!")}
                onClick={() => onKeep(hunk)}
              >
                {hunk.kept ? t("Kept") : t("Keep")}
              </Button>
            </fieldset>
          </Zone>
        );
      })}
      {comments.map((each) => (
        <CommentBox key={each.id} editor={editor} sessionId={sessionId} comment={each} fresh={each.id === freshId} />
      ))}
    </>
  );
}
