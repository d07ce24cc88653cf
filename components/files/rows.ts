import { joinPath } from "@/lib/files";
import type { Listing } from "@/server/files/listing";

export type EntryKind = "file" | "folder";

export interface Entry {
  path: string;
  kind: EntryKind;
}

/** One line of the tree. */
export interface Row extends Entry {
  name: string;
  depth: number;
  open: boolean;
  symlink: boolean;
  /** Its place among its siblings, from 1. A virtualised tree must state these. */
  position: number;
  siblings: number;
  /** Why an open folder's entries are missing. */
  problem: string | null;
}

/** The name box of an entry that does not exist yet. No real path holds a null character. */
export const DRAFT_PATH = "\0";

export interface Draft {
  kind: EntryKind;
  folder: string;
}

/** The tree as it is unfolded, top to bottom. */
export function flatten(
  listings: ReadonlyMap<string, Listing>,
  expanded: ReadonlySet<string>,
  draft: Draft | null,
): Row[] {
  const rows: Row[] = [];
  const visit = (folder: string, depth: number): void => {
    const { folders = [], files = [], links = [] } = listings.get(folder) ?? {};
    const symlinks = new Set(links);
    const drafting = draft?.folder === folder;
    const siblings = folders.length + files.length + (drafting ? 1 : 0);
    let position = 0;
    const add = (name: string, kind: EntryKind, path = joinPath(folder, name)): void => {
      const open = kind === "folder" && expanded.has(path);
      const problem = (open && listings.get(path)?.problem) || null;
      rows.push({
        path,
        kind,
        name,
        depth,
        open,
        symlink: symlinks.has(name),
        position: ++position,
        siblings,
        problem,
      });
      if (open) visit(path, depth + 1);
    };
    if (drafting) add("", draft.kind, DRAFT_PATH);
    for (const name of folders) add(name, "folder");
    for (const name of files) add(name, "file");
  };
  visit("", 0);
  return rows;
}
