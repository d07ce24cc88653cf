import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { reportError } from "@/components/ui/toast";
import type { DocumentClient } from "@/lib/documents/client";
import type { Conflict } from "@/lib/documents/protocol";
import type { Choice } from "@/lib/text/merge";
import { editorOptions } from "./options";
import { Zone } from "./zone";

/** More of the disk's lines than this scroll inside the zone. */
const MAX_SHOWN_LINES = 12;
const HEADER_PX = 36;
const PADDING_PX = 14;

export function ConflictChoices({ client, ids }: { client: DocumentClient; ids: string[] }): ReactNode {
  const choices: [Choice, string][] = [
    ["ours", t("Keep typed")],
    ["theirs", t("Use disk")],
    ["both", t("Keep both")],
  ];
  return choices.map(([choice, label]) => (
    <Button key={choice} size="sm" onClick={() => client.act({ kind: "resolve", ids, choice }).catch(reportError)}>
      {label}
    </Button>
  ));
}

interface ConflictZoneProps {
  editor: editor.ICodeEditor;
  client: DocumentClient;
  conflict: Conflict;
}

/** Highlights the typed lines of a conflict, and shows the disk's version right below them. */
export function ConflictZone({ editor, client, conflict: { id, line, count, theirs } }: ConflictZoneProps): ReactNode {
  const [indent, setIndent] = useState(0);
  const { fontSize, lineHeight = 20 } = editorOptions();
  const height = HEADER_PX + PADDING_PX + lineHeight * Math.min(Math.max(theirs.length, 1), MAX_SHOWN_LINES);

  useEffect(() => {
    setIndent(editor.getLayoutInfo().contentLeft);
    const range = { startLineNumber: line + 1, startColumn: 1, endLineNumber: line + count, endColumn: 1 };
    const typed = editor.createDecorationsCollection(
      count ? [{ range, options: { isWholeLine: true, className: "conflict-line" } }] : [],
    );
    return () => typed.clear();
  }, [editor, line, count]);

  return (
    <Zone editor={editor} afterLine={line + count} height={height}>
      <section
        aria-label={t("Conflict at line {line}", { line: line + 1 })}
        className="flex h-full flex-col border-warning/40 border-y bg-panel pr-3"
      >
        <div className="flex shrink-0 items-center gap-1.5 pl-3" style={{ height: HEADER_PX }}>
          <span className="mr-1.5 truncate font-medium text-warning text-xs">{t("On disk")}</span>
          <ConflictChoices client={client} ids={[id]} />
        </div>
        {theirs.length === 0 ? (
          <p className="pl-3 text-muted text-xs italic">{t("These lines were deleted.")}</p>
        ) : (
          <pre
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
            tabIndex={0}
            className="min-h-0 flex-1 select-text overflow-auto font-mono"
            style={{ marginLeft: indent, fontSize, lineHeight: `${lineHeight}px` }}
            onWheelCapture={(event) => theirs.length > MAX_SHOWN_LINES && event.stopPropagation()}
          >
            {theirs.join("\n")}
          </pre>
        )}
      </section>
    </Zone>
  );
}
