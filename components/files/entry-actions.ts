import {
  ClipboardPaste,
  Copy,
  Download,
  FilePlus,
  FolderPlus,
  Link,
  MessageSquarePlus,
  Pencil,
  Scissors,
  Search,
  SquareTerminal,
  Trash2,
  Upload,
} from "lucide-react";
import { t } from "@/components/i18n";
import { openSearch } from "@/components/search/form";
import { runInTerminal } from "@/components/terminal/actions";
import type { MenuAction, MenuItem } from "@/components/ui/menu";
import { reportError } from "@/components/ui/toast";
import * as actions from "./actions";
import { cursorRow, folderOf, selectedEntries, useTree } from "./store";

/** An action on the tree's selection. Its keys work while the tree has the focus. */
export interface EntryAction extends MenuAction {
  id: string;
  /** In the palette, where the label alone would be unclear. */
  title?: string;
  when?(): boolean;
}

const selected = (): boolean => selectedEntries().length > 0;

/** In the groups that the context menu shows. */
const GROUPS: EntryAction[][] = [
  [
    {
      id: "addToChat",
      needs: "edit",
      label: t("Add to Chat"),
      title: t("Add Selected Files to Chat"),
      icon: MessageSquarePlus,
      when: selected,
      run: actions.addSelectionToChat,
    },
  ],
  [
    { id: "newFile", needs: "edit", label: t("New File"), icon: FilePlus, run: () => actions.startCreating("file") },
    {
      id: "newFolder",
      needs: "edit",
      label: t("New Folder"),
      icon: FolderPlus,
      run: () => actions.startCreating("folder"),
    },
    {
      id: "findInFolder",
      label: t("Find in Folder"),
      icon: Search,
      when: () => cursorRow()?.kind === "folder",
      run: () =>
        openSearch({ include: `./${folderOf(cursorRow()).replace(/[\\*?()[\]{}]/g, "\\$&")}`, filtering: true }),
    },
    {
      id: "terminal",
      needs: "edit",
      label: t("Open in Terminal"),
      title: t("Open Selected Folder in Terminal"),
      icon: SquareTerminal,
      run: () => runInTerminal({ cwd: folderOf(cursorRow()) }).catch(reportError),
    },
  ],
  [
    {
      id: "cut",
      needs: "edit",
      label: t("Cut"),
      title: t("Cut Selected Files"),
      icon: Scissors,
      keys: "$mod+KeyX",
      when: selected,
      run: () => actions.holdSelection(true),
    },
    {
      id: "copy",
      needs: "edit",
      label: t("Copy"),
      title: t("Copy Selected Files"),
      icon: Copy,
      keys: "$mod+KeyC",
      when: selected,
      run: () => actions.holdSelection(false),
    },
    {
      id: "paste",
      needs: "edit",
      label: t("Paste"),
      title: t("Paste Files"),
      icon: ClipboardPaste,
      keys: "$mod+KeyV",
      when: () => useTree.getState().clipboard !== null,
      run: actions.paste,
    },
    {
      id: "copyPath",
      label: t("Copy Path"),
      icon: Link,
      keys: "Shift+Alt+KeyC",
      when: selected,
      run: () => actions.copyPaths("absolute"),
    },
    {
      id: "copyRelativePath",
      label: t("Copy Relative Path"),
      icon: Link,
      when: selected,
      run: () => actions.copyPaths("relative"),
    },
  ],
  [
    { id: "upload", needs: "edit", label: t("Upload Files"), icon: Upload, run: actions.chooseUpload },
    {
      id: "download",
      label: t("Download"),
      title: t("Download Selected Files"),
      icon: Download,
      when: selected,
      run: actions.downloadSelection,
    },
  ],
  [
    {
      id: "rename",
      needs: "edit",
      label: t("Rename"),
      title: t("Rename Selected File"),
      icon: Pencil,
      keys: "F2",
      when: () => cursorRow() !== undefined,
      run: actions.startRenaming,
    },
    {
      id: "delete",
      needs: "edit",
      label: t("Delete"),
      title: t("Delete Selected Files"),
      icon: Trash2,
      keys: "Delete",
      danger: true,
      when: selected,
      run: actions.deleteSelection,
    },
  ],
];

export const ENTRY_ACTIONS: EntryAction[] = GROUPS.flat();

export function entryMenu(): MenuItem[] {
  return GROUPS.map((group) => group.filter(({ when }) => when?.() ?? true))
    .filter((group) => group.length > 0)
    .flatMap((group, index): MenuItem[] => (index > 0 ? ["separator", ...group] : group));
}
