import type { V1ContainerState, V1Pod } from "@kubernetes/client-node";
import { AppError, messageOf } from "@/lib/errors";
import type { PodProblem, PodReason } from "@/lib/pod-status";

const BAD_IMAGE = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError"];
const BAD_VOLUME = ["ProvisioningFailed", "FailedBinding", "FailedAttachVolume", "FailedMount"];
const BAD_NODE = ["FailedCreatePodSandBox", "NetworkNotReady"];
const ON_THE_WAY = ["ContainerCreating", "PodInitializing"];

const SENTENCES: Record<PodReason, string> = {
  unschedulable: "No node can take the workspace's pod.",
  image: "The image of the workspace's pod cannot be pulled.",
  volume: "The workspace's volume is not available.",
  memory: "The workspace's pod ran out of memory.",
  evicted: "The workspace's pod was evicted.",
  ended: "The workspace's pod stopped.",
  other: "The workspace's pod could not be started.",
};

export class PodError extends AppError {
  constructor(readonly problem: PodProblem) {
    super("unavailable", `${SENTENCES[problem.reason]} ${problem.detail}`.trim());
  }

  static from(error: unknown): PodError {
    return error instanceof PodError ? error : new PodError({ reason: "other", detail: messageOf(error) });
  }
}

/** The state of the container that the pod has come to. */
function stateOf(pod: V1Pod): V1ContainerState | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const unfinished = initContainerStatuses.find(({ state }) => state?.terminated?.exitCode !== 0);
  return (unfinished ?? containerStatuses[0])?.state;
}

/** Why a pod has ended or is ending. Null while the cluster knows of no end. */
export function endOf(pod: V1Pod | null): PodProblem | null {
  const { reason, message = "", phase, conditions } = pod?.status ?? {};
  const disruption = conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  if (reason === "Evicted" || disruption) return { reason: "evicted", detail: message || (disruption?.message ?? "") };
  if (!pod || pod.metadata?.deletionTimestamp) return { reason: "ended", detail: "It was deleted from the cluster." };
  const exit = stateOf(pod)?.terminated;
  if (exit?.reason === "OOMKilled") {
    return { reason: "memory", detail: `Its limit is ${pod.spec?.containers[0]?.resources?.limits?.memory}.` };
  }
  if (exit) return { reason: "ended", detail: `Exit code ${exit.exitCode}. ${exit.message ?? ""}`.trim() };
  return phase === "Failed" || phase === "Succeeded" ? { reason: "ended", detail: message } : null;
}

/** What a pod that has not started says it waits for. */
export function waitOf(pod: V1Pod): PodProblem | null {
  const unplaced = pod.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (unplaced) return { reason: "unschedulable", detail: unplaced.message ?? "" };
  const { reason, message } = stateOf(pod)?.waiting ?? {};
  if (!reason || ON_THE_WAY.includes(reason)) return null;
  return { reason: BAD_IMAGE.includes(reason) ? "image" : "other", detail: message ?? reason };
}

/** Troubles with a pod's volume, network or runtime are told only in events. */
export function eventProblem(warning: { reason?: string; message?: string } | null): PodProblem | null {
  const { reason = "", message: detail = "" } = warning ?? {};
  if (BAD_VOLUME.includes(reason)) return { reason: "volume", detail };
  return BAD_NODE.includes(reason) ? { reason: "other", detail } : null;
}
