import { Binary, CircleAlert, FileWarning } from "lucide-react";
import type { editor } from "monaco-editor/editor";
import { nanoid } from "nanoid";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { loadMonaco, type Monaco } from "@/components/editor/monaco";
import { editorOptions } from "@/components/editor/options";
import { t } from "@/components/i18n";
import { PathLabel } from "@/components/palette/option-list";
import { useNarrow } from "@/components/shell/layout";
import { EmptyState, Loading } from "@/components/ui/states";
import { messageOf } from "@/lib/errors";
import type { TextPair } from "@/lib/git/types";

/** Below this width the two sides are shown in one column. */
const SIDE_BY_SIDE_PX = 900;

export function DiffHeader({
  path,
  note,
  children,
}: {
  path: string;
  note?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-end gap-x-3 gap-y-1 border-b px-3 py-1.5">
      <div className="flex min-h-7 min-w-40 flex-1 items-center gap-1.5" title={path}>
        <PathLabel path={path.replace(/\/$/, "")} kind="file" indexes={[]} />
        {note}
      </div>
      <div className="flex items-center gap-1">{children}</div>
    </div>
  );
}

interface DiffBodyProps {
  path: string;
  /** Undefined while it loads. */
  text: TextPair | undefined;
  error: string | undefined;
  /** Draws on the editor of the new side, once that shows `text`. */
  children?(editor: editor.ICodeEditor): ReactNode;
}

export function DiffBody({ path, text, error, children }: DiffBodyProps): ReactNode {
  const [monaco, setMonaco] = useState<Monaco | string | null>(null);
  useEffect(() => void loadMonaco().then(setMonaco, (failure) => setMonaco(messageOf(failure))), []);
  const failure = error ?? (typeof monaco === "string" ? monaco : null);
  return (
    <div className="relative min-h-0 flex-1">
      {failure ? (
        <EmptyState icon={CircleAlert} title={t("The changes cannot be shown")} description={failure} />
      ) : !text || !monaco || typeof monaco === "string" ? (
        <Loading />
      ) : text.kind === "text" ? (
        <DiffEditor monaco={monaco} path={path} original={text.original ?? ""} modified={text.modified ?? ""}>
          {children}
        </DiffEditor>
      ) : text.kind === "binary" ? (
        <EmptyState icon={Binary} title={t("This is a binary file")} description={t("It has no lines to compare.")} />
      ) : (
        <EmptyState icon={FileWarning} title={t("This file is too large to compare")} />
      )}
    </div>
  );
}

interface DiffEditorProps extends Pick<DiffBodyProps, "path" | "children"> {
  monaco: Monaco;
  original: string;
  modified: string;
}

function DiffEditor({ monaco, path, original, modified, children }: DiffEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const narrow = useNarrow();
  const [diff, setDiff] = useState<editor.IStandaloneDiffEditor | null>(null);
  const [shown, setShown] = useState<{ original: string; modified: string } | null>(null);

  useEffect(() => {
    if (!host.current) return;
    const created = monaco.editor.createDiffEditor(host.current, {
      ...editorOptions(),
      ...(narrow && { wordWrap: "on", fontSize: 12, compactMode: true }),
      readOnly: true,
      domReadOnly: true,
      minimap: { enabled: false },
      stickyScroll: { enabled: false },
      folding: false,
      glyphMargin: false,
      scrollBeyondLastLine: false,
      ignoreTrimWhitespace: false,
      renderOverviewRuler: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
      renderSideBySideInlineBreakpoint: SIDE_BY_SIDE_PX,
      // The compact layout has no handle to unfold them by.
      hideUnchangedRegions: { enabled: !narrow, contextLineCount: 4, minimumLineCount: 10 },
      occurrencesHighlight: "off",
      selectionHighlight: false,
      renderLineHighlight: "gutter",
      lineDecorationsWidth: 16,
    });
    keepNamed(monaco, created.getOriginalEditor(), t("Before"));
    keepNamed(monaco, created.getModifiedEditor(), t("After"));
    setDiff(created);
    return () => {
      const models = created.getModel();
      created.setModel(null);
      created.dispose();
      models?.original.dispose();
      models?.modified.dispose();
      setShown(null);
    };
  }, [monaco, narrow]);

  // The new pair is compared before it replaces the old one, so that nothing jumps.
  useEffect(() => {
    if (!diff) return;
    const id = nanoid();
    const model = (side: string, text: string): editor.ITextModel =>
      monaco.editor.createModel(
        text,
        undefined,
        monaco.Uri.from({ scheme: "diff", authority: side, path: `/${id}/${path}` }),
      );
    const view = diff.createViewModel({ original: model("before", original), modified: model("after", modified) });
    let wanted = true;
    // Removed lines are drawn once, so their language must have loaded by then.
    const colours = monaco.editor.colorize("", view.model.modified.getLanguageId(), {});
    void Promise.allSettled([view.waitForDiff(), colours]).then(() => {
      const unused = wanted ? diff.getModel() : view.model;
      if (wanted) {
        const top = diff.getModifiedEditor().getScrollTop();
        const lines = Math.max(view.model.original.getLineCount(), view.model.modified.getLineCount());
        diff.updateOptions({ lineNumbersMinChars: Math.max(3, String(lines).length + 1) });
        diff.setModel(view);
        diff.getModifiedEditor().setScrollTop(top);
        setShown({ original, modified });
      }
      unused?.original.dispose();
      unused?.modified.dispose();
    });
    return () => {
      wanted = false;
    };
  }, [monaco, diff, path, original, modified]);

  return (
    <>
      <div ref={host} className="absolute inset-0 overflow-hidden [&_.wordHighlightText]:hidden" />
      {diff && shown?.original === original && shown.modified === modified && children?.(diff.getModifiedEditor())}
    </>
  );
}

/** The diff editor blanks the accessible name of each side whenever one of its own options changes. */
function keepNamed(monaco: Monaco, side: editor.ICodeEditor, ariaLabel: string): void {
  const restore = (): void => {
    if (side.getOption(monaco.editor.EditorOption.ariaLabel) !== ariaLabel) side.updateOptions({ ariaLabel });
  };
  side.onDidChangeConfiguration(restore);
  restore();
}
