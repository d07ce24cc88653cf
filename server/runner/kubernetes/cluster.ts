import {
  ApiException,
  AuthorizationV1Api,
  CoreV1Api,
  createConfiguration,
  KubeConfig,
  type RequestContext,
  type ResponseContext,
  ServerConfiguration,
  type V1PersistentVolumeClaim,
  type V1Pod,
  type V1Secret,
} from "@kubernetes/client-node";
import { AppError, messageOf } from "@/lib/errors";
import type { KubernetesSettings } from "./settings";

const REQUEST_MS = 10_000;
/** All that the launcher does. It never reads a secret. */
const RIGHTS = {
  pods: ["create", "get", "list", "delete"],
  persistentvolumeclaims: ["create", "get", "list", "patch", "delete"],
  secrets: ["create", "delete"],
  events: ["list"],
};

/** `status` is that of the API server's answer, and null if there was none. */
class ClusterError extends AppError {
  constructor(
    readonly status: number | null,
    message: string,
  ) {
    super("unavailable", message);
  }
}

/** Whether the API server was away or overloaded, as it is for moments while a cluster is upgraded. */
export function isPassing(error: unknown): boolean {
  return error instanceof ClusterError && (error.status === null || error.status === 429 || error.status >= 500);
}

const timeLimit = {
  async pre(request: RequestContext) {
    request.setSignal(AbortSignal.timeout(REQUEST_MS));
    return request;
  },
  post: async (response: ResponseContext) => response,
};

/** One namespace of a cluster. Reading what does not exist gives null, and deleting it succeeds. */
export class Cluster {
  readonly namespace: string;
  readonly #address: string;
  readonly #core: CoreV1Api;
  readonly #authorization: AuthorizationV1Api;

  constructor(settings: KubernetesSettings, env: Record<string, string | undefined>) {
    const account = loadAccount(settings.CONFIG, env);
    this.#address = account.getCurrentCluster()?.server ?? "";
    if (!this.#address) throw new AppError("bad_request", `${settings.CONFIG} has no current context with a cluster.`);
    this.namespace = settings.NAMESPACE ?? account.getContextObject(account.currentContext)?.namespace ?? "default";
    const configuration = createConfiguration({
      baseServer: new ServerConfiguration(this.#address, {}),
      authMethods: { default: account },
      promiseMiddleware: [timeLimit],
    });
    this.#core = new CoreV1Api(configuration);
    this.#authorization = new AuthorizationV1Api(configuration);
  }

  /** Names every missing right at once. */
  async checkRights(): Promise<void> {
    const { namespace } = this;
    const asked = Object.entries(RIGHTS).flatMap(([resource, verbs]) =>
      verbs.map(async (verb) => {
        const body = { spec: { resourceAttributes: { namespace, resource, verb } } };
        const review = this.#authorization.createSelfSubjectAccessReview({ body });
        return (await this.#ask("list the server's rights", review)).status?.allowed ? [] : `${verb} ${resource}`;
      }),
    );
    const missing = (await Promise.all(asked)).flat();
    if (missing.length === 0) return;
    throw new ClusterError(403, `The server's account may not ${missing.join(", ")} in the namespace ${namespace}.`);
  }

  createPod(body: V1Pod): Promise<V1Pod> {
    return this.#ask("create the pod", this.#core.createNamespacedPod({ namespace: this.namespace, body }));
  }

  pod(name: string): Promise<V1Pod | null> {
    return this.#find("read the pod", this.#core.readNamespacedPod({ namespace: this.namespace, name }));
  }

  async pods(labelSelector: string): Promise<V1Pod[]> {
    const list = this.#core.listNamespacedPod({ namespace: this.namespace, labelSelector });
    return (await this.#ask("list pods", list)).items;
  }

  async deletePod(name: string): Promise<void> {
    await this.#find("delete the pod", this.#core.deleteNamespacedPod({ namespace: this.namespace, name }));
  }

  async createSecret(body: V1Secret): Promise<void> {
    await this.#ask(
      "create a secret for the pod",
      this.#core.createNamespacedSecret({ namespace: this.namespace, body }),
    );
  }

  async deleteSecret(name: string): Promise<void> {
    await this.#find(
      "delete a secret for the pod",
      this.#core.deleteNamespacedSecret({ namespace: this.namespace, name }),
    );
  }

  async createClaim(body: V1PersistentVolumeClaim): Promise<void> {
    const created = this.#core.createNamespacedPersistentVolumeClaim({ namespace: this.namespace, body });
    await this.#ask("create the volume", created);
  }

  claim(name: string): Promise<V1PersistentVolumeClaim | null> {
    const read = this.#core.readNamespacedPersistentVolumeClaim({ namespace: this.namespace, name });
    return this.#find("read the volume", read);
  }

  async claims(labelSelector: string): Promise<V1PersistentVolumeClaim[]> {
    const list = this.#core.listNamespacedPersistentVolumeClaim({ namespace: this.namespace, labelSelector });
    return (await this.#ask("list volumes", list)).items;
  }

  async removeClaimAnnotation(name: string, annotation: string): Promise<void> {
    const body = [{ op: "remove", path: `/metadata/annotations/${annotation.replace("/", "~1")}` }];
    const patched = this.#core.patchNamespacedPersistentVolumeClaim({ namespace: this.namespace, name, body });
    await this.#ask("mark the volume", patched);
  }

  async deleteClaim(name: string): Promise<void> {
    const deleted = this.#core.deleteNamespacedPersistentVolumeClaim({ namespace: this.namespace, name });
    await this.#find("delete the volume", deleted);
  }

  /** The newest warning about the object with one of these uids. */
  async lastWarning(name: string, uids: (string | undefined)[]): Promise<{ reason?: string; message?: string } | null> {
    const fieldSelector = `involvedObject.name=${name},type=Warning`;
    const list = this.#core.listNamespacedEvent({ namespace: this.namespace, fieldSelector });
    const { items } = await this.#ask("list events", list);
    const timeOf = ({ lastTimestamp, metadata }: (typeof items)[number]): number =>
      Number(lastTimestamp ?? metadata.creationTimestamp);
    const own = items.filter(({ involvedObject }) => uids.includes(involvedObject.uid));
    return own.sort((a, b) => timeOf(b) - timeOf(a))[0] ?? null;
  }

  #find<T>(what: string, request: Promise<T>): Promise<T | null> {
    return this.#ask(what, request).catch((error: ClusterError) => {
      if (error.status === 404) return null;
      throw error;
    });
  }

  /** The library's error is not kept as the cause, since it can hold the request. */
  async #ask<T>(what: string, request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof ApiException) {
        throw new ClusterError(error.code, `The cluster refused to ${what}: ${refusalOf(error)}`);
      }
      const { name, code } = error as NodeJS.ErrnoException;
      const why = name === "AbortError" ? `no answer in ${REQUEST_MS / 1000} seconds` : (code ?? messageOf(error));
      throw new ClusterError(null, `The cluster at ${this.#address} cannot be reached (${why}).`);
    }
  }
}

/** Never the kubeconfig of whoever started the server, which may be an admin's, or for another cluster. */
function loadAccount(file: string | undefined, env: Record<string, string | undefined>): KubeConfig {
  const account = new KubeConfig();
  if (!file && !env.KUBERNETES_SERVICE_HOST) {
    throw new AppError(
      "bad_request",
      "The server is not in a cluster. Name a kubeconfig in WHEELHOUSE_KUBERNETES_CONFIG.",
    );
  }
  try {
    if (file) account.loadFromFile(file);
    else account.loadFromCluster();
  } catch (error) {
    // A parser's message quotes the file, token included.
    const why = (error as NodeJS.ErrnoException).code ?? "not a kubeconfig";
    throw new AppError("bad_request", `WHEELHOUSE_KUBERNETES_CONFIG: ${file} cannot be read (${why}).`);
  }
  return account;
}

function refusalOf({ code, body }: ApiException<unknown>): string {
  if (code === 401) return "it does not accept the server's credentials.";
  try {
    return String(JSON.parse(String(body)).message).replace(/^\w+ "[^"]+" is forbidden: /, "");
  } catch {
    return `it answered with status ${code}.`;
  }
}
