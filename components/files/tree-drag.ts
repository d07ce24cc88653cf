import type { DragEvent } from "react";
import { offerToChat } from "@/components/composer/file-drop";
import { isWithin } from "@/lib/files";
import { copyInto, moveInto, selectedPaths, upload } from "./actions";
import type { Row } from "./rows";
import { expand, folderOf, select, selectedEntries, useTree } from "./store";

const UNFOLD_AFTER_MS = 600;

/** What is being dragged from this page's tree. A drag's own data cannot be read until the drop. */
let dragged: string[] | null = null;
let unfoldTimer: ReturnType<typeof setTimeout> | undefined;

export function onRowDragStart(event: DragEvent, row: Row): void {
  if (!useTree.getState().selected.has(row.path)) select(row.path);
  dragged = selectedPaths();
  event.dataTransfer.setData("text/plain", dragged.join("\n"));
  offerToChat(
    event.dataTransfer,
    selectedEntries().map(({ kind, path }) => ({ kind, path })),
  );
  event.dataTransfer.effectAllowed = "copyMove";
  // The row may scroll out of the page meanwhile, and then React no longer hears from it.
  event.currentTarget.addEventListener("dragend", endDrag, { once: true });
}

function aimAt(dropFolder: string | null): void {
  if (dropFolder === useTree.getState().dropFolder) return;
  useTree.setState({ dropFolder });
  clearTimeout(unfoldTimer);
  if (dropFolder) unfoldTimer = setTimeout(() => expand([dropFolder]), UNFOLD_AFTER_MS);
}

function endDrag(): void {
  dragged = null;
  aimAt(null);
}

const copies = (event: DragEvent): boolean => event.ctrlKey || event.altKey;

/** `row` is the one under the pointer. Below the last row, the drop goes to the root. */
export function onTreeDragOver(event: DragEvent, row: Row | undefined): void {
  const folder = folderOf(row);
  const accepted = dragged
    ? !dragged.some((path) => isWithin(path, folder))
    : event.dataTransfer.types.includes("Files");
  aimAt(accepted ? folder : null);
  if (!accepted) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = dragged && !copies(event) ? "move" : "copy";
}

export function onTreeDragLeave(event: DragEvent): void {
  if (!event.currentTarget.contains(event.relatedTarget as Node | null)) aimAt(null);
}

export function onTreeDrop(event: DragEvent, row: Row | undefined): void {
  event.preventDefault();
  const folder = folderOf(row);
  if (dragged) void (copies(event) ? copyInto : moveInto)(folder, dragged);
  else
    void upload(
      folder,
      [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []),
    );
  endDrag();
}
