import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Node, runPod } from "./pod";

const LOW_ON_MEMORY = "The node was low on resource: memory.";

/**
 * Stands in for the scheduler, the kubelet and the volume provisioner of some namespaces. Each pod's command runs as a
 * local process. Resource limits and network policies are not enforced, and a pod is probed only until it is ready.
 */
export function startKubelet(namespaces: string[], settings: Pick<Node, "api" | "apiPort" | "image" | "folder">) {
  const { api, folder } = settings;
  const node: Node = { ...settings, full: null, claimFolder: (claim) => join(folder, "claims", claim) };
  const pods = new Map<string, ReturnType<typeof runPod>>();
  const stopping = new AbortController();

  async function onPod(type: string, pod): Promise<void> {
    const { uid, name, namespace, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    if (type === "DELETED") return pods.get(uid)?.end(0);
    if (!deletionTimestamp) return void (pods.has(uid) || pods.set(uid, runPod(node, pod)));
    await pods.get(uid)?.end(deletionGracePeriodSeconds);
    const finish = { gracePeriodSeconds: 0, preconditions: { uid } };
    await api.call("DELETE", `/api/v1/namespaces/${namespace}/pods/${name}`, finish).catch(() => {});
  }

  function onClaim(type: string, { metadata: { name, namespace }, spec }): void {
    if (type === "DELETED") rmSync(node.claimFolder(name), { recursive: true, force: true, maxRetries: 10 });
    if (type !== "ADDED") return;
    mkdirSync(node.claimFolder(name), { recursive: true });
    const status = { phase: "Bound", capacity: spec.resources.requests };
    api
      .call("PATCH", `/api/v1/namespaces/${namespace}/persistentvolumeclaims/${name}/status`, { status })
      .catch(() => {});
  }

  for (const namespace of namespaces) {
    void api.watch(`/api/v1/namespaces/${namespace}/pods`, onPod, stopping.signal);
    void api.watch(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`, onClaim, stopping.signal);
  }

  /** The newest pod of that name. */
  function named(name: string) {
    const pod = [...pods.values()].findLast((pod) => pod.name === name);
    if (!pod) throw new Error(`The stand-in has run no pod named ${name}.`);
    return pod;
  }

  return {
    /** The folder that holds a claim's files. It outlives pods, and goes with the claim. */
    claimFolder: node.claimFolder,
    /** What the pod has printed. */
    log: (pod: string) => named(pod).log(),
    passes: (pod: string, probe: "startupProbe" | "readinessProbe" | "livenessProbe") => named(pod).passes(probe),
    /** As a node that is short of memory does: the pod stays, as Failed. For a drain, post to its `eviction`. */
    evict: (pod: string, message = LOW_ON_MEMORY) => named(pod).evict(message),
    oomKill: (pod: string) => named(pod).kill("OOMKilled"),
    /** `kill -9` of the container. */
    crash: (pod: string) => named(pod).kill("Error"),
    /** New pods stay Pending with this message, until it is null again. */
    unschedulable(message: string | null) {
      node.full = message;
    },
    async stop() {
      stopping.abort();
      await Promise.all([...pods.values()].map((pod) => pod.end(0)));
    },
  };
}
