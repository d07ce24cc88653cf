import type { Workspaces } from "./types";

/**
 * Settles with the work, or with null once `signal` has fired and the workspace is waiting for a pod, which can take
 * minutes. The work itself goes on.
 */
export function unlessStranded<T>(
  work: Promise<T>,
  { volumes }: Workspaces,
  workspaceId: string,
  signal: AbortSignal,
): Promise<T | null> {
  if (!volumes) return work;
  return new Promise((resolve, reject) => {
    const check = (): void => {
      if (signal.aborted && ["starting", "copying"].includes(volumes.status(workspaceId).state)) resolve(null);
    };
    const stopListening = volumes.onChange(workspaceId, check);
    signal.addEventListener("abort", check);
    check();
    void work.then(resolve, reject).finally(() => {
      stopListening();
      signal.removeEventListener("abort", check);
    });
  });
}
