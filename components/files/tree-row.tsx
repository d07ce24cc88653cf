import clsx from "clsx";
import { ChevronRight, CornerDownRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import type { GitMark } from "@/components/git/status";
import { t } from "@/components/i18n";
import { isWithin } from "@/lib/files";
import { FileIcon } from "./file-icon";
import { MARKS } from "./git-marks";
import { NameBox } from "./name-box";
import { DRAFT_PATH, type Row } from "./rows";
import { useTree } from "./store";
import { onRowDragStart } from "./tree-drag";

const INDENT_PX = 12;

export function rowId(index: number): string {
  return `tree-row-${index}`;
}

interface TreeRowProps {
  row: Row;
  index: number;
  mark: GitMark | undefined;
}

/** The tree handles clicks and keys for all of its rows, which it finds by `data-row`. */
export const TreeRow = memo(function TreeRow({ row, index, mark }: TreeRowProps): ReactNode {
  const { path, name } = row;
  const { selected, atCursor, editing, cut, inDrop } = useTree(
    useShallow((tree) => ({
      selected: tree.selected.has(path),
      atCursor: tree.cursor === path,
      editing: tree.renaming === path || path === DRAFT_PATH,
      cut: tree.clipboard?.cut && tree.clipboard.paths.includes(path),
      inDrop: !!tree.dropFolder && isWithin(tree.dropFolder, path),
    })),
  );
  const folder = row.kind === "folder";
  const git = mark && MARKS[mark];
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus and names its active row
    <div
      id={rowId(index)}
      role="treeitem"
      data-row={index}
      aria-label={name || (folder ? t("New Folder") : t("New File"))}
      aria-level={row.depth + 1}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-selected={selected}
      aria-expanded={folder ? row.open : undefined}
      title={editing ? undefined : [path, row.symlink && t("Symbolic link"), git?.label].filter(Boolean).join(" · ")}
      draggable={!editing}
      onDragStart={(event) => editing || onRowDragStart(event, row)}
      style={{ paddingLeft: 4 + row.depth * INDENT_PX }}
      className={clsx(
        "-outline-offset-1 mx-1 cursor-pointer select-none rounded-sm pr-1.5 outline-accent",
        inDrop ? "bg-accent-soft" : selected ? "bg-hover group-focus-within:bg-selected" : "hover:bg-hover",
        atCursor && "group-focus-visible:outline-1",
      )}
    >
      <div className={clsx("flex items-start gap-1.5", git?.color, cut && "italic opacity-75")}>
        <span className="flex h-6 pointer-coarse:h-8 items-center gap-0.5">
          <ChevronRight
            className={clsx("size-3.5 text-faint", row.open && "rotate-90", !folder && "invisible")}
            aria-hidden
          />
          <FileIcon path={name} folder={folder} open={row.open} />
        </span>
        {editing ? (
          <NameBox row={row} />
        ) : (
          <span className="flex-1 self-center overflow-hidden text-ellipsis whitespace-pre">{name}</span>
        )}
        {row.symlink && <CornerDownRight className="size-3 shrink-0 self-center text-faint" aria-hidden />}
        {git && !editing && (
          <span className="w-3 shrink-0 self-center text-center font-medium text-[11px]" aria-hidden>
            {folder ? "•" : git.letter}
          </span>
        )}
      </div>
      {row.problem && <p className="wrap-anywhere pb-1 pl-9 text-muted text-xs">{row.problem}</p>}
    </div>
  );
});
