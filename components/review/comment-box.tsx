import { Trash2 } from "lucide-react";
import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useRef } from "react";
import { Zone } from "@/components/editor/zone";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { formatKeys, isComposing } from "@/components/ui/keys";
import type { LineComment } from "@/lib/review/comments";
import { sendComments } from "./review-actions";
import { updateComments } from "./state";

const HEIGHT_PX = 72;
/** After the zones that Monaco adds for removed lines, which have 10,000. */
const ORDER = 20_000;

interface CommentBoxProps {
  editor: editor.ICodeEditor;
  sessionId: string;
  comment: LineComment;
  /** It has just been added, and takes the focus. */
  fresh: boolean;
}

/** Every keystroke is kept, so there is nothing to save. */
export function CommentBox({ editor, sessionId, comment, fresh }: CommentBoxProps): ReactNode {
  const { id, line, quote, text } = comment;
  const box = useRef<HTMLTextAreaElement>(null);
  const lastLine = Math.min(line + quote.length - 1, editor.getModel()?.getLineCount() ?? line);
  const remove = (): void => updateComments(sessionId, (comments) => comments.filter((other) => other.id !== id));

  useEffect(() => {
    if (fresh) box.current?.focus({ preventScroll: true });
  }, [fresh]);

  return (
    <Zone editor={editor} afterLine={lastLine} height={HEIGHT_PX} order={ORDER}>
      <div data-review-comment className="flex h-full gap-1 border-y bg-accent-soft py-1.5 pr-4 pl-3">
        <Textarea
          ref={box}
          aria-label={t("Comment on line {line}", { line })}
          placeholder={t("Comment for the agent. Esc goes back to the code, {keys} sends all comments.", {
            keys: formatKeys("$mod+Enter"),
          })}
          className="max-w-2xl select-text resize-none"
          value={text}
          onChange={({ target }) =>
            updateComments(sessionId, (comments) =>
              comments.map((other) => (other.id === id ? { ...other, text: target.value } : other)),
            )
          }
          onKeyDown={(event) => {
            const send = event.key === "Enter" && (event.ctrlKey || event.metaKey);
            if (isComposing(event) || !(send || event.key === "Escape")) return;
            event.preventDefault();
            editor.focus();
            if (!text.trim()) remove();
            if (send) void sendComments(sessionId);
          }}
        />
        <IconButton icon={Trash2} label={t("Delete comment")} onClick={remove} />
      </div>
    </Zone>
  );
}
