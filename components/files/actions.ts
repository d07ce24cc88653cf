import { boot, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { addToChat } from "@/components/composer/draft";
import { openFile, pathMoved } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { showSidebar } from "@/components/shell/layout";
import { copyText } from "@/components/ui/clipboard";
import { reportError, toast } from "@/components/ui/toast";
import { ancestorsOf, joinPath, nameOf, parentOf } from "@/lib/files";
import { downloadFile } from "./raw-url";
import type { Draft, EntryKind } from "./rows";
import { cursorRow, expand, folderOf, followMove, reveal, rowsOf, select, selectedEntries, useTree } from "./store";

const UNDO_OFFER_MS = 10_000;

/** Stops at the first failure and reports it. Returns the results up to there. */
async function inTurn<Item, Result>(items: Item[], step: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  try {
    for (const item of items) results.push(await step(item));
  } catch (error) {
    reportError(error);
  }
  return results;
}

export function selectedPaths(): string[] {
  return selectedEntries().map(({ path }) => path);
}

export function focusTree(): void {
  showSidebar("files");
  useTree.setState({ wantsFocus: true });
}

export function startCreating(kind: EntryKind): void {
  const folder = folderOf(cursorRow());
  showSidebar("files");
  expand([...ancestorsOf(folder), folder]);
  useTree.setState({ draft: { kind, folder }, renaming: null });
}

/** A name with slashes makes the folders on the way. One that ends in a slash is a folder. */
export async function createEntry({ kind, folder }: Draft, name: string): Promise<void> {
  const path = joinPath(folder, name.split("/").filter(Boolean).join("/"));
  const isFile = kind === "file" && !name.endsWith("/");
  await api.files.create.mutate({ workspaceId, path, kind: isFile ? "file" : "folder" });
  reveal(path);
  if (isFile) openFile(path);
}

export function startRenaming(): void {
  const path = cursorRow()?.path;
  if (!path) return;
  showSidebar("files");
  useTree.setState({ renaming: path, draft: null, scrollTo: path });
}

async function move(from: string, to: string): Promise<string> {
  await api.files.move.mutate({ workspaceId, from, to });
  pathMoved(from, to);
  followMove(from, to);
  return to;
}

export async function renameEntry(path: string, name: string): Promise<void> {
  reveal(await move(path, joinPath(parentOf(path), name.split("/").filter(Boolean).join("/"))));
}

export async function moveInto(folder: string, paths: string[]): Promise<void> {
  const movable = paths.filter((path) => path !== folder && parentOf(path) !== folder);
  const moves = await inTurn(movable, async (from) => ({ from, to: await move(from, joinPath(folder, nameOf(from))) }));
  const [first] = moves;
  if (!first) return;
  reveal(...moves.map(({ to }) => to));
  const message =
    moves.length > 1
      ? t("Moved {count} items", { count: moves.length })
      : t("Moved {name}", { name: nameOf(first.to) });
  offerUndo(message, async () => reveal(...(await inTurn(moves, ({ from, to }) => move(to, from)))));
}

export async function copyInto(folder: string, paths: string[]): Promise<void> {
  const copy = (from: string): Promise<string> =>
    api.files.copy.mutate({ workspaceId, from, folder: from === folder ? parentOf(from) : folder });
  reveal(...(await inTurn(paths, copy)));
}

export function holdSelection(cut: boolean): void {
  useTree.setState({ clipboard: { paths: selectedPaths(), cut } });
}

export async function paste(): Promise<void> {
  const { clipboard } = useTree.getState();
  if (!clipboard) return;
  if (clipboard.cut) useTree.setState({ clipboard: null });
  await (clipboard.cut ? moveInto : copyInto)(folderOf(cursorRow()), clipboard.paths);
}

export async function deleteSelection(): Promise<void> {
  const paths = selectedPaths();
  const going = new Set(paths);
  const rows = rowsOf();
  const at = rows.findIndex(({ path }) => going.has(path));
  const stays = ({ path }: { path: string }): boolean => ![path, ...ancestorsOf(path)].some((one) => going.has(one));
  const neighbour = rows.slice(at).find(stays) ?? rows[at - 1];
  const deleted = await inTurn(paths, (path) => api.files.remove.mutate({ workspaceId, path }));
  const [first] = deleted;
  if (!first) return;
  if (neighbour) select(neighbour.path);
  const message =
    deleted.length > 1
      ? t("Deleted {count} items", { count: deleted.length })
      : t("Deleted {name}", { name: nameOf(first.path) });
  offerUndo(message, () => restore(deleted.map(({ id }) => id)));
}

export async function restore(ids: string[]): Promise<void> {
  const restored = await inTurn(ids, (id) => api.files.restore.mutate({ workspaceId, id }));
  reveal(...restored.map(({ path }) => path));
}

const undoSteps: (() => void)[] = [];

function offerUndo(message: string, undo: () => Promise<void>): void {
  const step = (): void => {
    if (!undoSteps.includes(step)) return;
    undoSteps.splice(undoSteps.indexOf(step), 1);
    toast.dismiss(id);
    void undo();
  };
  const id = toast(message, { duration: UNDO_OFFER_MS, action: { label: t("Undo"), onClick: step } });
  undoSteps.push(step);
}

/** Takes back the last move or deletion made in this page. */
export function undoLast(): void {
  undoSteps.at(-1)?.();
}

export function addSelectionToChat(): void {
  for (const { kind, path } of selectedEntries()) addToChat({ kind, path });
}

export async function copyPaths(form: "absolute" | "relative"): Promise<void> {
  const paths = selectedPaths().map((path) => (form === "absolute" ? `${boot.workspace.root}/${path}` : path));
  if (await copyText(paths.join("\n"))) toast(t("Path copied"));
}

export function downloadSelection(): void {
  for (const path of selectedPaths()) downloadFile(path);
}

export function chooseUpload(): void {
  const folder = folderOf(cursorRow());
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => void upload(folder, [...(input.files ?? [])]);
  input.click();
}

export async function upload(folder: string, sources: (File | FileSystemEntry)[]): Promise<void> {
  await import("./upload").then(({ uploadInto }) => uploadInto(folder, sources)).catch(reportError);
}

export async function showDeleted(): Promise<void> {
  await import("./deleted-dialog").then(({ showDeletedDialog }) => showDeletedDialog()).catch(reportError);
}
