import { useEffect } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";

/** Refetches after turns, undos and saves, or with `path` when that file changes. Never two at a time. */
export function useRefetchOnChange(refetch: () => Promise<unknown>, path?: string): void {
  useEffect(() => {
    let running = false;
    let stale = false;
    let stopped = false;
    async function onData(): Promise<void> {
      stale = true;
      if (running) return;
      running = true;
      while (stale && !stopped) {
        stale = false;
        await refetch();
      }
      running = false;
    }
    const subscription = api.review.changes.subscribe({ workspaceId, path }, { onData });
    return () => {
      stopped = true;
      subscription.unsubscribe();
    };
  }, [refetch, path]);
}
