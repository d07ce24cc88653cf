import { workspaceId } from "@/components/api/boot";
import { appUrl } from "@/components/api/urls";

/** The address of a workspace file's bytes. */
export function rawUrl(path: string, query?: Record<string, string>): string {
  return appUrl(`/api/workspaces/${workspaceId}/raw`, { path, ...query });
}
