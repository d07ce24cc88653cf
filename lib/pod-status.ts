export type PodReason = "unschedulable" | "image" | "volume" | "memory" | "evicted" | "ended" | "other";

/** Why a pod waits, did not start or has stopped. `detail` is the cluster's own words, where it has any. */
export interface PodProblem {
  reason: PodReason;
  detail: string;
}

export interface PodStatus {
  state: "stopped" | "starting" | "copying" | "running" | "failed";
  /** What holds up a start, or made it fail. */
  problem: PodProblem | null;
  /** The last time that the pod stopped without being asked to. */
  lost: (PodProblem & { at: number }) | null;
}
