import { useSubscription } from "@trpc/tanstack-react-query";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import type { FileStat } from "@/server/runner/types";

/** Follows the file on disk. `stat` is undefined until the server answers, and null if the file is not there. */
export function useFileStat(path: string): { stat: FileStat | null | undefined; error: { message: string } | null } {
  const { data, error } = useSubscription(trpc.documents.stat.subscriptionOptions({ workspaceId, path }));
  return { stat: error ? undefined : data, error };
}
