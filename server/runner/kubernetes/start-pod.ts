import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { TLSSocket } from "node:tls";
import { messageOf } from "@/lib/errors";
import type { PodProblem } from "@/lib/pod-status";
import { type Cluster, isPassing } from "./cluster";
import { dial, KEY_BYTES, RUNNER_PORT } from "./link";
import { type Named, podManifest, type Site, secretManifest } from "./manifests";
import { endOf, eventProblem, PodError, waitOf } from "./problems";

const FIRST_POLL_MS = 50;
const LAST_POLL_MS = 1000;
/** A pod that has said nothing for this long has its events read. */
const QUIET_MS = 2000;
/** A program that runs may take this long to listen before that is worth telling. */
const LISTEN_MS = 10_000;
/** How long the cluster gets to learn why a pod has stopped. */
const EXPLAIN_MS = 5000;
/** How long a start that is under way outlasts an absent API server. */
const ABSENCE_MS = 30_000;

export interface StartedPod {
  /** The pod's program ends with its last connection, so open the next before closing this one. */
  first: TLSSocket;
  connect(): Promise<TLSSocket>;
}

interface Start {
  signal: AbortSignal;
  waiting(problem: PodProblem | null): void;
}

/** Asks ever less often, until there is an answer. Null if the time runs out. */
async function poll<T>(ask: () => Promise<T | null>, deadline: number, signal: AbortSignal): Promise<T | null> {
  for (let wait = FIRST_POLL_MS; ; wait = Math.min(wait * 1.3, LAST_POLL_MS)) {
    signal.throwIfAborted();
    const answer = await ask();
    if (answer !== null || Date.now() > deadline) return answer;
    await delay(wait, null, { signal });
  }
}

/**
 * Starts a pod on an existing volume, with a new key, and connects to it. It takes the name of the pod before, so the
 * cluster itself sees to it that two never run at once. After a failure the caller removes the pod and its secret.
 */
export async function startPod(cluster: Cluster, site: Site, named: Named, start: Start): Promise<StartedPod> {
  const { name } = named;
  const { signal, waiting } = start;
  const seconds = site.settings.START_SECONDS;
  const deadline = Date.now() + seconds * 1000;
  const claim = named.scratch ? {} : await cluster.claim(name);
  if (!claim || claim.metadata?.deletionTimestamp) {
    throw new PodError({ reason: "volume", detail: `The namespace ${cluster.namespace} has no volume claim ${name}.` });
  }

  await Promise.all([cluster.deletePod(name), cluster.deleteSecret(name)]);
  if (!(await poll(async () => ((await cluster.pod(name)) ? null : true), deadline, signal))) {
    const detail = `The pod ${name} from before has not stopped in ${seconds} seconds. Its node may be down.`;
    throw new PodError({ reason: "other", detail });
  }
  const key = randomBytes(KEY_BYTES);
  await cluster.createSecret(secretManifest(site, named, await cluster.createPod(podManifest(site, named)), key));

  const createdAt = Date.now();
  let runningSince: number | undefined;
  let problem: PodProblem | null = null;
  async function reach(): Promise<StartedPod | null> {
    const pod = await cluster.pod(name);
    const end = endOf(pod);
    if (end || !pod) throw new PodError(end ?? { reason: "ended", detail: "" });
    const address = pod.status?.phase === "Running" && pod.status.podIP;
    if (address) {
      const connect = (): Promise<TLSSocket> => dial(address, RUNNER_PORT, key);
      try {
        return { first: await connect(), connect };
      } catch (error) {
        problem = { reason: "other", detail: `It runs, but does not answer the server: ${messageOf(error)}` };
        runningSince ??= Date.now();
        waiting(Date.now() - runningSince > LISTEN_MS ? problem : null);
        return null;
      }
    }
    const isSlow = Date.now() - createdAt > QUIET_MS;
    const warning = isSlow ? await cluster.lastWarning(name, [pod.metadata?.uid, claim?.metadata?.uid]) : null;
    problem = eventProblem(warning) ?? waitOf(pod);
    if (problem?.reason === "image") throw new PodError(problem);
    // A node may ask for the secret just before it is there.
    waiting(problem?.reason === "other" && !isSlow ? null : problem);
    return null;
  }
  let answeredAt = createdAt;
  async function reachPatiently(): Promise<StartedPod | null> {
    try {
      const started = await reach();
      answeredAt = Date.now();
      return started;
    } catch (error) {
      if (!isPassing(error) || Date.now() - answeredAt > ABSENCE_MS) throw error;
      problem = PodError.from(error).problem;
      waiting(problem);
      return null;
    }
  }
  const started = await poll(reachPatiently, deadline, signal);
  if (!started) throw new PodError(problem ?? { reason: "other", detail: `It did not run within ${seconds} seconds.` });
  return started;
}

/** Why the link to a pod broke. */
export async function explainLoss(cluster: Cluster, name: string, signal: AbortSignal): Promise<PodProblem> {
  const ask = async (): Promise<PodProblem | null> => endOf(await cluster.pod(name));
  const problem = await poll(ask, Date.now() + EXPLAIN_MS, signal).catch(() => null);
  return problem ?? { reason: "ended", detail: "The server lost its connection to it." };
}
