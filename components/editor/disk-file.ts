import { useSubscription } from "@trpc/tanstack-react-query";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { rawUrl } from "@/components/files/raw-url";
import { language } from "@/components/i18n";
import type { FileStat } from "@/server/runner/types";

/** Follows the file on disk. Undefined while loading, and null if it is not there. */
export function useFileStat(path: string): FileStat | null | undefined {
  const { data, error } = useSubscription(trpc.documents.stat.subscriptionOptions({ workspaceId, path }));
  return error ? null : data;
}

export function download(path: string): void {
  Object.assign(document.createElement("a"), { href: rawUrl(path, { download: "" }), download: "" }).click();
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 })} ${["B", "KB", "MB", "GB"][power]}`;
}
