import type { ReactNode } from "react";
import { queryClient, trpc } from "@/components/api/client";
import { Callout, Loading } from "@/components/ui/states";

/** Any change to the guard can change every answer on the page. */
export function refreshPolicy(): Promise<void> {
  return queryClient.invalidateQueries(trpc.policy.pathFilter());
}

/** Stands in for an answer that has not come. */
export function Unanswered({ error }: { error: { message: string } | null }): ReactNode {
  return error ? <Callout tone="danger">{error.message}</Callout> : <Loading />;
}
