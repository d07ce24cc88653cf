import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { request } from "undici";
import type { Api } from "./api";
import { type Container, HOST_FROM_POD, newPodAddress, startContainer } from "./container";
import { expand, podInputs } from "./pod-inputs";

const RETRY_MS = 100;
const KEPT_LOG_CHARS = 100_000;

export interface Node {
  api: Api;
  apiPort: number;
  /** The one image that can be pulled. */
  image: string;
  folder: string;
  claimFolder(claim: string): string;
  /** Why no pod can be scheduled, or null. */
  full: string | null;
}

const now = () => new Date().toISOString();
const condition = (type: string, holds: boolean, more = {}) => ({ type, status: holds ? "True" : "False", ...more });

/** Takes one pod from unscheduled to ended, and reports each step as a scheduler and a kubelet would. */
export function runPod(node: Node, pod) {
  const { call } = node.api;
  const { metadata, spec } = pod;
  const base = `/api/v1/namespaces/${metadata.namespace}`;
  const path = `${base}/pods/${metadata.name}`;
  const folder = join(node.folder, metadata.uid.slice(0, 8));
  const podIP = newPodAddress();
  const inputs = podInputs(node.api, pod, podIP);
  const [main] = spec.containers;
  let current = spec.initContainers?.[0] ?? main;
  let running: Container | undefined;
  let ending = false;
  let killedFor: string | undefined;
  let disruption: object | undefined;
  let restartCount = 0;
  let lastState = {};
  let log = "";
  let reported = "";

  async function setStatus(status: object): Promise<void> {
    if (JSON.stringify(status) === reported) return;
    reported = JSON.stringify(status);
    await call("PATCH", `${path}/status`, { metadata: { uid: metadata.uid }, status });
  }

  function report(phase: string, state, ready = false, more = {}): Promise<void> {
    const inits = spec.initContainers ?? [];
    const statusOf = (container) => {
      const { name, image } = container;
      const common = { name, image, imageID: "", ready: false, restartCount: 0 };
      if (container === current) return { ...common, ready, started: !!state.running, restartCount, state, lastState };
      const isDone = container !== main && (current === main || inits.indexOf(container) < inits.indexOf(current));
      return {
        ...common,
        state: isDone ? { terminated: { exitCode: 0 } } : { waiting: { reason: "PodInitializing" } },
      };
    };
    const conditions = [condition("PodScheduled", true), condition("ContainersReady", ready)];
    conditions.push(condition("Ready", ready, { lastTransitionTime: ready ? now() : metadata.creationTimestamp }));
    return setStatus({
      phase,
      podIP,
      podIPs: [{ ip: podIP }],
      conditions: disruption ? [...conditions, disruption] : conditions,
      initContainerStatuses: inits.map(statusOf),
      containerStatuses: [statusOf(main)],
      ...more,
    });
  }

  const wait = (reason: string, message?: string) => report("Pending", { waiting: { reason, message } });

  /** Tries until it gives a value, or the pod is to end. */
  async function persist<T>(attempt: () => Promise<T | undefined>): Promise<T | undefined> {
    while (!ending) {
      const result = await attempt();
      if (result) return result;
      await delay(RETRY_MS);
    }
  }

  async function claimProblem(claim: string): Promise<string | undefined> {
    const found = await call("GET", `${base}/persistentvolumeclaims/${claim}`).catch(() => null);
    if (!found) return `persistentvolumeclaim "${claim}" not found`;
    if (found.metadata.deletionTimestamp) return `persistentvolumeclaim "${claim}" is being deleted`;
  }

  async function schedule() {
    let message = node.full;
    for (const { persistentVolumeClaim } of spec.volumes ?? []) {
      if (persistentVolumeClaim) message ??= await claimProblem(persistentVolumeClaim.claimName);
    }
    const binding = { metadata: { name: metadata.name, uid: metadata.uid }, target: { name: "stand-in" } };
    if (!message) return call("POST", `${path}/binding`, binding);
    await setStatus({ conditions: [condition("PodScheduled", false, { reason: "Unschedulable", message })] });
  }

  async function start(container): Promise<Container | undefined> {
    if (container.image !== node.image) {
      if (!reported.includes("ImagePullBackOff")) await wait("ErrImagePull", `failed to pull "${container.image}"`);
      return void (await wait("ImagePullBackOff", `Back-off pulling image "${container.image}": not found`));
    }
    const sources = {};
    let env: Record<string, string>;
    try {
      for (const volume of spec.volumes ?? []) {
        const claim = volume.persistentVolumeClaim?.claimName;
        sources[volume.name] = claim ? node.claimFolder(claim) : join(folder, "volumes", volume.name);
        if (!claim) await inputs.fill(volume, sources[volume.name]);
      }
      env = await inputs.variables(container);
    } catch (error) {
      return void (await wait("CreateContainerConfigError", error.message));
    }
    const mounts = (container.volumeMounts ?? []).map(({ name, subPath = "", mountPath, readOnly = false }) => {
      const isMissing = subPath && !existsSync(join(sources[name], subPath));
      if (isMissing) log += `The node made ${subPath} as root.\n`;
      mkdirSync(join(sources[name], subPath), { recursive: true });
      return { source: join(sources[name], subPath), path: mountPath, readOnly };
    });
    running = await startContainer({
      folder: join(folder, `${container.name}-${restartCount}`),
      command: container.command?.map((word) => expand(word, env)),
      args: container.args?.map((word) => expand(word, env)),
      env: { KUBERNETES_SERVICE_HOST: HOST_FROM_POD, KUBERNETES_SERVICE_PORT: `${node.apiPort}`, ...env },
      workingDir: container.workingDir,
      user: container.securityContext?.runAsUser ?? spec.securityContext?.runAsUser ?? 1000,
      paused: spec.shareProcessNamespace ?? false,
      mounts,
      address: podIP,
      ports: (container.ports ?? []).map(({ containerPort }) => containerPort),
      onOutput(text) {
        log = `${log}${text}`.slice(-KEPT_LOG_CHARS);
      },
    });
    if (ending) running.signal("SIGKILL");
    return running;
  }

  /** Runs one of the main container's probes. One that it does not have passes. */
  async function passes(kind: "startupProbe" | "readinessProbe" | "livenessProbe"): Promise<boolean> {
    if (!main[kind]) return true;
    const { httpGet, tcpSocket } = main[kind];
    const named = (httpGet ?? tcpSocket).port;
    const port = main.ports?.find(({ name }) => name === named)?.containerPort ?? named;
    try {
      if (!running?.listensOn(port)) return false;
      if (!httpGet) return true;
      const headers = Object.fromEntries((httpGet.httpHeaders ?? []).map(({ name, value }) => [name, value]));
      const { statusCode, body } = await request(`http://${podIP}:${port}${httpGet.path}`, { headers, reset: true });
      await body.dump();
      return statusCode < 400;
    } catch {
      return false;
    }
  }

  /** Resolves to the container's last state. */
  async function supervise(container: Container, isMain: boolean) {
    const startedAt = now();
    let over = false;
    void container.exited.then(() => {
      over = true;
    });
    if (isMain) await report("Running", { running: { startedAt } });
    while (isMain && !over && !ending) {
      if ((await passes("startupProbe")) && (await passes("readinessProbe"))) {
        await report("Running", { running: { startedAt } }, true);
        break;
      }
      await delay(RETRY_MS);
    }
    const exitCode = await container.exited;
    const reason = killedFor ?? (exitCode === 0 ? "Completed" : "Error");
    killedFor = undefined;
    const message = exitCode && main.terminationMessagePolicy === "FallbackToLogsOnError" ? log.slice(-2048) : "";
    return { terminated: { exitCode, reason, message, startedAt, finishedAt: now() } };
  }

  async function live(): Promise<void> {
    if (!(await persist(schedule))) return;
    await wait("ContainerCreating");
    for (const each of [...(spec.initContainers ?? []), main]) {
      current = each;
      for (;;) {
        const container = await persist(() => start(each));
        if (!container) return;
        const state = await supervise(container, each === main);
        const failed = state.terminated.exitCode !== 0;
        if (!failed && each !== main) break;
        if (ending || spec.restartPolicy === "Never" || (spec.restartPolicy === "OnFailure" && !failed)) {
          const evicted = disruption && { reason: "Evicted", message: disruption.message };
          return report(failed || evicted ? "Failed" : "Succeeded", state, false, evicted);
        }
        lastState = state;
        const backOff = { waiting: { reason: "CrashLoopBackOff", message: "back-off restarting failed container" } };
        await report("Running", restartCount ? backOff : state);
        await delay(RETRY_MS * 2 ** Math.min(restartCount++, 4));
      }
    }
  }

  /** Stops the container: by SIGTERM, and by force after `graceSeconds`. */
  async function end(graceSeconds: number): Promise<void> {
    ending = true;
    if (graceSeconds > 0) running?.signal("SIGTERM");
    const force = setTimeout(() => running?.signal("SIGKILL"), graceSeconds * 1000);
    await done;
    clearTimeout(force);
  }

  const done = live().catch(async (error) => {
    // A pod that was removed by force can no longer be reported on.
    if (!ending && ![404, 409].includes(error.status)) console.error(`The stand-in lost ${metadata.name}:`, error);
    running?.signal("SIGKILL");
    await running?.exited;
  });

  return {
    name: metadata.name as string,
    log: () => log,
    passes,
    end,
    evict(message: string): Promise<void> {
      disruption = condition("DisruptionTarget", true, { reason: "TerminationByKubelet", message });
      return end(0);
    },
    async kill(reason: string): Promise<void> {
      killedFor = reason;
      running?.signal("SIGKILL");
      await running?.exited;
    },
  };
}
