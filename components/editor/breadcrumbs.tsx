import { useSubscription } from "@trpc/tanstack-react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Fragment, type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { POPUP } from "@/components/ui/menu";
import { Unanswered } from "@/components/ui/states";
import { joinPath } from "@/lib/files";
import { openFile } from "./open";

/** The file finder is the better tool beyond this. */
const MAX_ENTRIES = 300;

/** Each part of the path opens the folder that holds it. */
export function Breadcrumbs({ path }: { path: string }): ReactNode {
  const parts = path.split("/");
  return (
    <div className="flex min-w-0 flex-1 items-center overflow-hidden">
      {parts.map((name, index) => {
        const folder = parts.slice(0, index).join("/");
        const last = index === parts.length - 1;
        return (
          <Fragment key={folder}>
            <DropdownMenu.Root modal={false}>
              <DropdownMenu.Trigger
                className={clsx(
                  "truncate rounded px-1 py-0.5 hover:bg-hover hover:text-fg",
                  last ? "max-w-full shrink-0 text-fg" : "min-w-5",
                )}
              >
                {name}
              </DropdownMenu.Trigger>
              <DropdownMenu.Portal>
                <DropdownMenu.Content
                  align="start"
                  sideOffset={2}
                  collisionPadding={8}
                  className={`${POPUP} max-h-80 w-64 overflow-y-auto p-1 outline-none`}
                  onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
                >
                  <FolderItems start={folder} />
                </DropdownMenu.Content>
              </DropdownMenu.Portal>
            </DropdownMenu.Root>
            {!last && <ChevronRight className="size-3 shrink-0 text-faint" aria-hidden />}
          </Fragment>
        );
      })}
    </div>
  );
}

function FolderItems({ start }: { start: string }): ReactNode {
  const [folder, setFolder] = useState(start);
  const { data: listing, error } = useSubscription(
    trpc.files.folder.subscriptionOptions({ workspaceId, path: folder }),
  );
  if (!listing) return <Unanswered error={error} />;
  const entries = [...listing.folders, ...listing.files];
  if (entries.length === 0)
    return <p className="px-2 py-1 text-muted">{listing.problem ?? t("This folder is empty.")}</p>;
  return (
    <>
      {entries.slice(0, MAX_ENTRIES).map((name, index) => {
        const path = joinPath(folder, name);
        const isFolder = index < listing.folders.length;
        return (
          <DropdownMenu.Item
            key={path}
            className="flex cursor-pointer items-center gap-2 rounded-md px-2 py-1 outline-none data-highlighted:bg-hover"
            onSelect={(event) => {
              if (!isFolder) return openFile(path);
              event.preventDefault();
              setFolder(path);
            }}
          >
            <FileIcon path={path} folder={isFolder} />
            <span className="flex-1 truncate">{name}</span>
            {isFolder && <ChevronRight className="size-3 text-faint" aria-hidden />}
          </DropdownMenu.Item>
        );
      })}
      {entries.length > MAX_ENTRIES && (
        <p className="px-2 py-1 text-muted text-xs">{t("and {count} more", { count: entries.length - MAX_ENTRIES })}</p>
      )}
    </>
  );
}
