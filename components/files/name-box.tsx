import { type ReactNode, useEffect, useRef, useState } from "react";
import { t } from "@/components/i18n";
import { isComposing } from "@/components/ui/keys";
import { messageOf } from "@/lib/errors";
import { stemLength } from "@/lib/files";
import { createEntry, renameEntry } from "./actions";
import type { Row } from "./rows";
import { useTree } from "./store";

/** Names a new entry or renames one, in its row. A refusal shows below it and keeps what was typed. */
export function NameBox({ row }: { row: Row }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const settled = useRef(false);
  const ownDraft = useTree((tree) => tree.draft);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    // A new row is hidden until the list has measured it, and cannot take the focus before.
    let frame = 0;
    const focus = (): void => {
      input.current?.focus({ preventScroll: true });
      if (document.activeElement !== input.current) frame = requestAnimationFrame(focus);
    };
    input.current?.setSelectionRange(0, row.kind === "file" ? stemLength(row.name) : row.name.length);
    focus();
    return () => cancelAnimationFrame(frame);
  }, [row.kind, row.name]);

  function close(refocusTree: boolean): void {
    settled.current = true;
    const { draft, renaming } = useTree.getState();
    const anotherOpened = draft !== ownDraft || (!draft && renaming !== row.path);
    if (!anotherOpened) useTree.setState({ draft: null, renaming: null, wantsFocus: refocusTree });
  }

  async function submit(): Promise<void> {
    if (settled.current) return;
    const name = input.current?.value.trim() ?? "";
    settled.current = true;
    try {
      if (name.split("/").some((part) => part === "." || part === "..")) throw new Error(t("A name cannot be . or .."));
      const changed = name !== "" && name !== row.name.trim();
      if (changed) await (ownDraft ? createEntry(ownDraft, name) : renameEntry(row.path, name));
      const editorOpens = changed && ownDraft?.kind === "file" && !name.endsWith("/");
      // The new listing may already have removed this row, leaving the focus nowhere.
      const focusIsOurs = [input.current, document.body].some((element) => element === document.activeElement);
      close(focusIsOurs && !editorOpens);
    } catch (error) {
      settled.current = false;
      setProblem(messageOf(error));
    }
  }

  return (
    <div className="min-w-0 flex-1">
      <input
        ref={input}
        aria-label={t("Name")}
        aria-invalid={problem !== null}
        defaultValue={row.name}
        spellCheck={false}
        autoComplete="off"
        autoCapitalize="off"
        className="block h-6 w-full rounded-sm bg-canvas px-1 text-fg aria-invalid:outline-danger"
        onChange={() => setProblem(null)}
        onBlur={() => document.hasFocus() && (problem ? close(false) : submit())}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          if (event.key === "Enter") void submit();
          if (event.key === "Escape") close(true);
        }}
      />
      {problem && (
        <p role="alert" className="wrap-anywhere my-1 rounded-sm bg-danger-soft px-1.5 py-1 text-danger text-xs">
          {problem}
        </p>
      )}
    </div>
  );
}
