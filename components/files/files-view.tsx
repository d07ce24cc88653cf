import { ChevronsDownUp, Crosshair, Ellipsis, FilePlus, FolderOpen, FolderPlus, History, Upload } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect } from "react";
import { useActiveFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Menu } from "@/components/ui/menu";
import { ViewHeader } from "@/components/ui/sections";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { chooseUpload, showDeleted, startCreating } from "./actions";
import { revealOpenFile } from "./commands";
import { FileTree } from "./file-tree";
import { collapseAll, reveal, rowsOf, useTree } from "./store";
import { useListings } from "./use-listings";
import { WatchNotice } from "./watch-notice";

export function FilesView(): ReactNode {
  useListings();
  const root = useTree((tree) => tree.listings.get(""));
  const empty = useTree((tree) => rowsOf(tree).length === 0);
  // The editor shows the file first, and then the tree follows.
  const activeFile = useDeferredValue(useActiveFile());
  useEffect(() => {
    if (activeFile && !useTree.getState().selected.has(activeFile)) reveal(activeFile);
  }, [activeFile]);

  return (
    <>
      <ViewHeader title={t("Files")}>
        <IconButton
          icon={FilePlus}
          size="sm"
          needs="edit"
          label={t("New File")}
          onClick={() => startCreating("file")}
        />
        <IconButton
          icon={FolderPlus}
          size="sm"
          needs="edit"
          label={t("New Folder")}
          onClick={() => startCreating("folder")}
        />
        <IconButton icon={Upload} size="sm" needs="edit" label={t("Upload Files")} onClick={chooseUpload} />
        <Menu
          align="end"
          items={[
            { label: t("Reveal Open File"), icon: Crosshair, disabled: !activeFile, run: revealOpenFile },
            { label: t("Collapse Folders"), icon: ChevronsDownUp, run: collapseAll },
            { label: t("Recently Deleted"), icon: History, run: showDeleted },
          ]}
        >
          <IconButton icon={Ellipsis} size="sm" label={t("More File Actions")} />
        </Menu>
      </ViewHeader>
      <WatchNotice />
      {root?.problem && (
        <Callout tone="danger" className="m-2 text-xs">
          {root.problem}
        </Callout>
      )}
      <div className="relative min-h-0 flex-1">
        <FileTree />
        {empty && !root?.problem && (
          <div className="pointer-events-none absolute inset-0">
            {root ? (
              <EmptyState
                icon={FolderOpen}
                title={t("This folder is empty")}
                description={t("Create a file, drop some here, or ask the agent to start a project.")}
              />
            ) : (
              <Loading />
            )}
          </div>
        )}
      </div>
    </>
  );
}
