import { workspaceId } from "@/components/api/boot";
import { appUrl } from "@/components/api/urls";
import { download } from "@/components/ui/download";

/** The address of a workspace file's bytes. */
export function rawUrl(path: string, query?: Record<string, string>): string {
  return appUrl(`/api/workspaces/${workspaceId}/raw`, { path, ...query });
}

export function downloadFile(path: string): void {
  download(rawUrl(path, { download: "" }));
}
