import { queryClient, trpc } from "@/components/api/client";

/** Any change to the guard can change every answer on the page. */
export function refreshPolicy(): Promise<void> {
  return queryClient.invalidateQueries(trpc.policy.pathFilter());
}
