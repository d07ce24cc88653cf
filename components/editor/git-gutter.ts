import { useQuery } from "@tanstack/react-query";
import type { editor } from "monaco-editor/editor";
import { useEffect } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { useGitMarks } from "@/components/git/status";
import { diffLines, type Hunk } from "@/lib/text/diff";

const REDRAW_DELAY_MS = 150;
/** Beyond this, comparing while someone types would be felt. */
const MAX_LINES = 100_000;

/** Marks the lines that differ from git's version of the file. */
export function useGitGutter(editor: editor.ICodeEditor, path: string): void {
  const marks = useGitMarks();
  const { data: base, refetch } = useQuery(trpc.git.baseText.queryOptions({ workspaceId, path }, { gcTime: 0 }));

  // biome-ignore lint/correctness/useExhaustiveDependencies: a commit or a checkout shows as a new status
  useEffect(() => void refetch({ cancelRefetch: false }), [marks, refetch]);

  useEffect(() => {
    if (typeof base !== "string") return;
    const baseLines = base.replace(/^\ufeff/, "").split(/\r\n?|\n/);
    const decorations = editor.createDecorationsCollection();
    const draw = (): void => {
      const model = editor.getModel();
      if (!model || model.getLineCount() > MAX_LINES) decorations.clear();
      else decorations.set(diffLines(baseLines, model.getLinesContent()).map(decorationOf));
    };
    let timer = setTimeout(draw);
    const listener = editor.onDidChangeModelContent(() => {
      clearTimeout(timer);
      timer = setTimeout(draw, REDRAW_DELAY_MS);
    });
    return () => {
      clearTimeout(timer);
      listener.dispose();
      decorations.clear();
    };
  }, [editor, base]);
}

function decorationOf({ oldStart, oldEnd, newStart, newEnd }: Hunk): editor.IModelDeltaDecoration {
  const deleted = newStart === 0 ? "git-deleted-above" : "git-deleted";
  const className = newStart === newEnd ? deleted : oldStart === oldEnd ? "git-added" : "git-modified";
  const last = Math.max(1, newEnd);
  return {
    range: { startLineNumber: Math.min(newStart + 1, last), startColumn: 1, endLineNumber: last, endColumn: 1 },
    options: { isWholeLine: true, linesDecorationsClassName: className },
  };
}
