import type { Duplex } from "node:stream";
import { customAlphabet } from "nanoid";
import type { Logger } from "pino";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { PodStatus } from "@/lib/pod-status";
import { createRemoteRunner, type RemoteRunner } from "../remote";
import { RunnerLost } from "../remote/connection";
import type { Forward } from "../remote/protocol";
import type { Launched } from "../remote/supervisor";
import type { Runner } from "../types";
import type { Cluster } from "./cluster";
import { claimManifest, type Site, UNFINISHED } from "./manifests";
import { PodError } from "./problems";
import { explainLoss, type StartedPod, startPod } from "./start-pod";

/** After a failed start, calls get the same error for this long, unless someone asks to retry. */
const REST_MS = 30_000;
const CLOSED = "The workspace is closed.";

export const randomName = customAlphabet("abcdefghijklmnopqrstuvwxyz0123456789", 14);

export interface PodHost extends Site {
  cluster: Cluster;
  /** The variables that a workspace's processes get, beside the image's. */
  env: Record<string, string>;
  forwards(): Forward[];
  /** Deletes a volume that no workspace names, with its pod and secret. It keeps trying if the cluster is away. */
  discard(name: string): Promise<void>;
  /** Fires when the server is stopping. No pod starts after it. */
  stopping: AbortSignal;
  log: Logger;
}

export interface PodPlace {
  root: string;
  stateDir: string;
  /** Without one, the first start makes a volume, which `close` deletes again unless `keep` was called. */
  volume: string | null;
  /** It gets no volume, and its files end with the pod. */
  scratch?: boolean;
  /** What fills a new volume, before any other call reaches it. `check` may refuse before anything is made. */
  source?: { check(): void; copy(runner: Runner): Promise<void> };
}

/** One workspace's volume, and the pod that runs on it while it is in use. */
export class WorkspacePod {
  readonly runner: RemoteRunner;
  readonly #changes = createEmitter();
  readonly onChange = this.#changes.on;
  readonly #closed = new AbortController();
  #status: PodStatus = { state: "stopped", problem: null, lost: null };
  #volume: string | null;
  #kept: boolean;
  #started: StartedPod | undefined;
  #failure: { error: PodError; until: number } | undefined;

  constructor(
    private readonly host: PodHost,
    private readonly place: PodPlace,
  ) {
    this.#volume = place.volume;
    this.#kept = place.volume !== null;
    const runner = this.#remote(place, () => this.#launch(), host.settings.IDLE_SECONDS * 1000);
    const close = async (): Promise<void> => {
      this.#closed.abort();
      await runner.close();
      await this.#discardUnkept();
    };
    this.runner = { ...runner, close };
  }

  get status(): PodStatus {
    return this.#status;
  }

  /** Resolves once the pod runs, even straight after a failure. */
  async start(): Promise<void> {
    this.#failure = undefined;
    (await this.runner.hold()).release();
  }

  /** A runner for another folder of the volume, such as a worktree. It keeps the pod running while it is in use. */
  guest(place: Pick<PodPlace, "root" | "stateDir">): Runner {
    return this.#remote(place, async () => {
      const { release } = await this.runner.hold();
      try {
        return launchedOn(await (this.#started as StartedPod).connect(), release);
      } catch (error) {
        release();
        throw PodError.from(error);
      }
    });
  }

  /** Makes a new volume permanent, once `record` has stored its name. */
  async keep<T>(record: (volume: string) => Promise<T>): Promise<T> {
    const volume = this.#volume;
    if (!volume) throw new PodError({ reason: "volume", detail: "It was given up before it was whole." });
    this.#kept = true;
    const result = await record(volume).catch(async (error: unknown) => {
      // The name may have been stored all the same, so the server's next start decides on the volume.
      this.#kept = false;
      this.#volume = null;
      await this.#removePod(volume);
      throw error;
    });
    // The server's next start mends a mark that stays.
    await this.host.cluster.removeClaimAnnotation(volume, UNFINISHED).catch(this.#warn);
    return result;
  }

  #remote({ root, stateDir }: Pick<PodPlace, "root" | "stateDir">, launch: () => Promise<Launched>, idleMs?: number) {
    return createRemoteRunner({ root, stateDir, env: this.host.env, log: this.host.log, launch, idleMs });
  }

  async #launch(): Promise<Launched> {
    if (this.#failure && Date.now() < this.#failure.until) throw this.#failure.error;
    const { host, place } = this;
    const signal = AbortSignal.any([this.#closed.signal, host.stopping]);
    if (signal.aborted) throw new AppError("unavailable", CLOSED);
    const isNew = this.#volume === null;
    this.#volume ??= `wheelhouse-${randomName()}`;
    const named = { name: this.#volume, root: place.root, scratch: place.scratch, isNew };
    this.#set({ state: "starting", problem: null });
    try {
      if (isNew) place.source?.check();
      if (isNew && !place.scratch) await host.cluster.createClaim(claimManifest(host, named));
      const started = await startPod(host.cluster, host, named, {
        signal,
        waiting: (problem) => this.#set({ problem }),
      });
      // The pod has read its key, and never starts again.
      await host.cluster.deleteSecret(named.name).catch(this.#warn);
      const stream = isNew && place.source ? await this.#fill(started, place.source.copy, signal) : started.first;
      this.#started = started;
      this.#set({ state: "running", problem: null });
      let stopped: Promise<string> | undefined;
      return { stream, forwards: host.forwards(), stop: () => (stopped ??= this.#stop(named.name, stream)) };
    } catch (cause) {
      const error = PodError.from(signal.aborted ? new Error(CLOSED) : cause);
      await (this.#kept ? this.#removePod(named.name) : this.#discardUnkept());
      this.#failure = { error, until: Date.now() + REST_MS };
      this.#set({ state: "failed", problem: error.problem });
      if (!signal.aborted) host.log.warn({ pod: named.name, root: place.root }, error.message);
      throw error;
    }
  }

  /** Resolves to a fresh connection. */
  async #fill(
    { first, connect }: StartedPod,
    fill: (runner: Runner) => Promise<void>,
    signal: AbortSignal,
  ): Promise<Duplex> {
    this.#set({ state: "copying", problem: null });
    const runner = this.#remote(this.place, async () => {
      if (first.destroyed) throw new RunnerLost();
      return launchedOn(first);
    });
    const interrupt = (): void => void runner.close();
    signal.addEventListener("abort", interrupt);
    try {
      signal.throwIfAborted();
      await fill(runner);
      return await connect();
    } finally {
      signal.removeEventListener("abort", interrupt);
      await runner.close();
      first.destroy();
    }
  }

  async #stop(name: string, stream: Duplex): Promise<string> {
    const lost = stream.destroyed ? await explainLoss(this.host.cluster, name, this.#closed.signal) : null;
    stream.destroy();
    await this.host.cluster.deletePod(name).catch(this.#warn);
    this.#set(lost ? { state: "failed", problem: lost, lost: { ...lost, at: Date.now() } } : { state: "stopped" });
    return lost ? new PodError(lost).message : "";
  }

  async #removePod(name: string): Promise<void> {
    await Promise.all([this.host.cluster.deletePod(name), this.host.cluster.deleteSecret(name)]).catch(this.#warn);
  }

  async #discardUnkept(): Promise<void> {
    const volume = this.#volume;
    if (this.#kept || !volume) return;
    this.#volume = null;
    await this.host.discard(volume);
  }

  #set(change: Partial<PodStatus>): void {
    const before = JSON.stringify(this.#status);
    this.#status = { ...this.#status, ...change };
    if (JSON.stringify(this.#status) !== before) this.#changes.emit();
  }

  readonly #warn = (error: Error): void => this.host.log.warn({ root: this.place.root }, error.message);
}

function launchedOn(stream: Duplex, release?: () => void): Launched {
  return {
    stream,
    forwards: [],
    async stop() {
      stream.destroy();
      release?.();
      return "";
    },
  };
}
