import clsx from "clsx";
import { type MouseEvent, type ReactNode, type SyntheticEvent, useEffect, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useGitMarks } from "@/components/git/status";
import { t } from "@/components/i18n";
import { isMac } from "@/components/ui/keys";
import { ContextMenu } from "@/components/ui/menu";
import { entryMenu } from "./entry-actions";
import { DRAFT_PATH, type Row } from "./rows";
import { rowsOf, select, selectNothing, useTree } from "./store";
import { onTreeDragLeave, onTreeDragOver, onTreeDrop } from "./tree-drag";
import { activate, onTreeKeyDown } from "./tree-keys";
import { rowId, TreeRow } from "./tree-row";

const ROW_PX = 24;

function rowAt({ target }: SyntheticEvent): Row | undefined {
  const index = (target as Element).closest("[data-row]")?.getAttribute("data-row");
  return index ? rowsOf()[Number(index)] : undefined;
}

const inNameBox = ({ target }: SyntheticEvent): boolean => target instanceof HTMLInputElement;

function onClick(event: MouseEvent): void {
  const row = rowAt(event);
  if (inNameBox(event) || row?.path === DRAFT_PATH) return;
  if (!row) selectNothing();
  else if (event.shiftKey) select(row.path, "range");
  else if (event.ctrlKey || event.metaKey) select(row.path, "toggle");
  else {
    select(row.path);
    activate(row, event.detail > 1);
  }
}

/** Aims the menu that is about to open. A menu opened by the keyboard has no such event, and keeps the selection. */
function onPointerDown(event: MouseEvent & { pointerType: string }): void {
  const macMenuClick = event.ctrlKey && isMac();
  if (event.button !== 2 && event.pointerType !== "touch" && !macMenuClick) return;
  const row = rowAt(event);
  if (row) select(row.path, useTree.getState().selected.has(row.path) ? "keep" : "only");
  else selectNothing();
}

export function FileTree(): ReactNode {
  const rows = useTree(rowsOf);
  const cursor = useTree((tree) => tree.cursor);
  const edited = useTree((tree) => (tree.draft ? DRAFT_PATH : tree.renaming));
  const scrollTo = useTree((tree) => tree.scrollTo);
  const wantsFocus = useTree((tree) => tree.wantsFocus);
  const dropsOnRoot = useTree((tree) => tree.dropFolder === "");
  const marks = useGitMarks();
  const element = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [cursorIndex = -1, editedIndex = -1, scrollIndex = -1] = useMemo(
    () => [cursor, edited, scrollTo].map((wanted) => (wanted ? rows.findIndex(({ path }) => path === wanted) : -1)),
    [rows, cursor, edited, scrollTo],
  );

  useEffect(() => {
    if (scrollIndex < 0) return;
    list.current?.scrollToIndex(scrollIndex, { align: "nearest" });
    useTree.setState({ scrollTo: null });
  }, [scrollIndex]);

  useEffect(() => {
    if (editedIndex >= 0) list.current?.scrollToIndex(editedIndex, { align: "nearest" });
  }, [editedIndex]);

  useEffect(() => {
    if (!wantsFocus) return;
    element.current?.focus();
    useTree.setState({ wantsFocus: false });
  }, [wantsFocus]);

  return (
    <ContextMenu items={entryMenu}>
      <div
        ref={element}
        role="tree"
        tabIndex={0}
        aria-label={t("Files")}
        aria-multiselectable
        aria-activedescendant={cursorIndex >= 0 ? rowId(cursorIndex) : undefined}
        className={clsx(
          "group h-full overflow-y-auto pb-8",
          cursorIndex >= 0 && "outline-none",
          dropsOnRoot && "bg-accent-soft",
        )}
        onClick={onClick}
        onPointerDown={onPointerDown}
        onKeyDown={(event) => onTreeKeyDown(event, Math.floor(event.currentTarget.clientHeight / ROW_PX) - 2)}
        onDragOver={(event) => onTreeDragOver(event, rowAt(event))}
        onDragLeave={onTreeDragLeave}
        onDrop={(event) => onTreeDrop(event, rowAt(event))}
      >
        <Virtualizer
          ref={list}
          data={rows}
          itemSize={ROW_PX}
          keepMounted={[...new Set([cursorIndex, editedIndex])].filter((index) => index >= 0)}
        >
          {(row, index) => <TreeRow key={row.path} row={row} index={index} mark={marks.get(row.path)} />}
        </Virtualizer>
      </div>
    </ContextMenu>
  );
}
