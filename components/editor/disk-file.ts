import { useSubscription } from "@trpc/tanstack-react-query";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import type { FileStat } from "@/server/runner/types";

/** Follows the file on disk. Undefined while loading, and null if it is not there. */
export function useFileStat(path: string): FileStat | null | undefined {
  const { data, error } = useSubscription(trpc.documents.stat.subscriptionOptions({ workspaceId, path }));
  return error ? null : data;
}
