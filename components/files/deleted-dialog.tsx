import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { VList } from "virtua";
import { workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { confirm, Dialog, showDialog } from "@/components/ui/dialog";
import { formatMoment } from "@/components/ui/format";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { restore } from "./actions";
import { FileIcon } from "./file-icon";

export function showDeletedDialog(): Promise<void> {
  return showDialog((close) => <DeletedDialog onClose={close} />);
}

async function emptyDeleted(): Promise<void> {
  const action = t("Delete All Permanently");
  const sure = await confirm({ title: t("Delete these files permanently?"), action, danger: true });
  if (sure) await api.files.emptyDeleted.mutate({ workspaceId }).catch(reportError);
}

function DeletedDialog({ onClose }: { onClose(): void }): ReactNode {
  const { data: entries, error, refetch } = useQuery(trpc.files.deleted.queryOptions({ workspaceId }, { gcTime: 0 }));
  return (
    <Dialog
      title={t("Recently Deleted")}
      description={t("Files deleted in the tree are kept for 30 days.")}
      size="md"
      onClose={onClose}
      footer={
        <>
          <Button disabled={!entries?.length} onClick={() => emptyDeleted().then(() => refetch())}>
            {t("Delete All Permanently")}
          </Button>
          <Button variant="primary" autoFocus onClick={onClose}>
            {t("Done")}
          </Button>
        </>
      }
    >
      <div className="h-64">
        {error && <Callout tone="danger">{error.message}</Callout>}
        {!error && !entries && <Loading />}
        {entries?.length === 0 && <EmptyState icon={Trash2} title={t("Nothing has been deleted")} />}
        {entries && entries.length > 0 && (
          <VList data={entries}>
            {({ id, path, kind, deletedAt }) => (
              <div key={id} className="flex items-center gap-2 border-b py-1.5">
                <FileIcon path={path} folder={kind === "folder"} />
                <span className="min-w-0 flex-1 truncate" title={path}>
                  {path}
                </span>
                <span className="text-muted text-xs max-sm:hidden">{formatMoment(deletedAt)}</span>
                <Button
                  size="sm"
                  aria-label={t("Restore {name}", { name: path })}
                  onClick={() => restore([id]).then(() => refetch())}
                >
                  {t("Restore")}
                </Button>
              </div>
            )}
          </VList>
        )}
      </div>
    </Dialog>
  );
}
