import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { movedPath } from "@/lib/documents/paths";
import { ancestorsOf, parentOf } from "@/lib/files";
import type { Listing } from "@/server/files/listing";
import { type Draft, type Entry, flatten, type Row } from "./rows";

const STORAGE_KEY = `tree:${workspaceId}`;
const MAX_REMEMBERED_FOLDERS = 300;

interface TreeState {
  listings: ReadonlyMap<string, Listing>;
  expanded: ReadonlySet<string>;
  selected: ReadonlySet<string>;
  /** The row that the keyboard is on, and the one from which Shift extends the selection. */
  cursor: string | null;
  anchor: string | null;
  renaming: string | null;
  draft: Draft | null;
  clipboard: { paths: string[]; cut: boolean } | null;
  dropFolder: string | null;
  /** A row to bring into view as soon as it exists. */
  scrollTo: string | null;
  wantsFocus: boolean;
}

function rememberedFolders(): Set<string> {
  try {
    return new Set<string>(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]"));
  } catch {
    return new Set();
  }
}

export const useTree = create<TreeState>(() => ({
  listings: new Map(),
  expanded: rememberedFolders(),
  selected: new Set(),
  cursor: null,
  anchor: null,
  renaming: null,
  draft: null,
  clipboard: null,
  dropFolder: null,
  scrollTo: null,
  wantsFocus: false,
}));

useTree.subscribe(({ expanded }, before) => {
  if (expanded === before.expanded) return;
  localStorage.setItem(STORAGE_KEY, JSON.stringify([...expanded].slice(-MAX_REMEMBERED_FOLDERS)));
});

let flattened: { from: unknown[]; rows: Row[] } | undefined;

/** The same array for as long as the tree's shape is the same. */
export function rowsOf({ listings, expanded, draft }: TreeState = useTree.getState()): Row[] {
  const from = [listings, expanded, draft];
  if (!flattened?.from.every((value, index) => value === from[index])) {
    flattened = { from, rows: flatten(listings, expanded, draft) };
  }
  return flattened.rows;
}

export function cursorRow(): Row | undefined {
  const { cursor } = useTree.getState();
  return rowsOf().find(({ path }) => path === cursor);
}

/** What an action applies to: the selected rows, without those inside a selected folder. */
export function selectedEntries(): Entry[] {
  const { selected } = useTree.getState();
  return rowsOf().filter(({ path }) => selected.has(path) && !ancestorsOf(path).some((above) => selected.has(above)));
}

export function folderOf(entry: Entry | undefined): string {
  return entry?.kind === "folder" ? entry.path : parentOf(entry?.path ?? "");
}

export function expand(folders: string[]): void {
  const { expanded } = useTree.getState();
  const closed = folders.filter((folder) => folder && !expanded.has(folder));
  if (closed.length > 0) useTree.setState({ expanded: new Set([...expanded, ...closed]) });
}

export function collapse(folder: string): void {
  useTree.setState(({ expanded }) => ({ expanded: new Set([...expanded].filter((path) => path !== folder)) }));
}

export function collapseAll(): void {
  useTree.setState({ expanded: new Set() });
}

/** Keeps a moved folder and those inside it unfolded. */
export function followMove(from: string, to: string): void {
  const moved = (path: string): string => movedPath(path, from, to) ?? path;
  useTree.setState(({ expanded }) => ({ expanded: new Set([...expanded].map(moved)) }));
}

/** Puts the cursor on a row. `only` selects it alone, `range` from the anchor, `toggle` flips it, `keep` does neither. */
export function select(path: string, how: "only" | "range" | "toggle" | "keep" = "only"): void {
  const state = useTree.getState();
  let selected = state.selected;
  if (how === "only") selected = new Set([path]);
  if (how === "toggle")
    selected = new Set(selected.has(path) ? [...selected].filter((other) => other !== path) : [...selected, path]);
  if (how === "range") {
    const paths = rowsOf().map((row) => row.path);
    const ends = [path, state.anchor ?? path].map((end) => paths.indexOf(end)).filter((index) => index >= 0);
    selected = new Set(paths.slice(Math.min(...ends), Math.max(...ends) + 1));
  }
  useTree.setState({ selected, cursor: path, anchor: how === "range" ? (state.anchor ?? path) : path, scrollTo: path });
}

export function selectNothing(): void {
  useTree.setState({ selected: new Set(), cursor: null, anchor: null });
}

/** Unfolds the way to these paths, selects them and scrolls to the first. */
export function reveal(...paths: string[]): void {
  const [first] = paths;
  if (first === undefined) return;
  expand(paths.flatMap(ancestorsOf));
  useTree.setState({ selected: new Set(paths), cursor: first, anchor: first, scrollTo: first });
}
