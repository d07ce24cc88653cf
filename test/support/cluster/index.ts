import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { parseAllDocuments } from "yaml";
import { toolProgram } from "@/test/tools/locations";
import { startProxy } from "../proxy";
import { packageRoot } from "../workspace";
import { collectionOf, createApi, until } from "./api";
import { startControlPlane, writeKubeconfig } from "./control-plane";
import { startKubelet } from "./kubelet";

export const CHART = join(packageRoot, "deploy/helm/wheelhouse");
/** The one image that the stand-in can pull. It is this checkout's build. */
const IMAGE = "registry.test/wheelhouse:test";
/** What the chart cannot do without. */
const REQUIRED_VALUES = { baseUrl: "http://ide.test/", image: { repository: "registry.test/wheelhouse", tag: "test" } };

/** A real Kubernetes control plane with RBAC and Pod Security on. The caller calls `stop`. */
export async function startCluster() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "wheelhouse-k8s-")));
  const plane = await startControlPlane(folder);
  const { api, certificate } = plane;
  const admin = api.call;
  const proxy = await startProxy(plane.port);
  const releases: (() => Promise<unknown>)[] = [];
  let count = 0;

  /** Runs helm as the cluster's admin. `values` are laid over the required ones. */
  async function helm(args: string[], values?: object): Promise<string> {
    const files = (values ? [REQUIRED_VALUES, values] : []).map((content) => {
      const file = join(folder, `values-${++count}.json`);
      writeFileSync(file, JSON.stringify(content));
      return `--values=${file}`;
    });
    const env = { HOME: folder, KUBECONFIG: plane.kubeconfig } as never;
    return (await promisify(execFile)(toolProgram("kubernetes", "helm"), [...args, ...files], { env })).stdout;
  }

  /** The chart's objects, for a release named "wheelhouse". */
  async function render(namespace: string, values: object = {}) {
    const text = await helm(["template", "wheelhouse", CHART, "--namespace", namespace], values);
    return parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
  }

  /** A new restricted namespace for a release, and a stand-in for it and for the `namespace` of its workspaces. */
  async function createSite() {
    const serverNamespace = `team-${++count}`;
    const namespace = `${serverNamespace}-workspaces`;
    const base = `/api/v1/namespaces/${namespace}`;
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await admin("POST", "/api/v1/namespaces", { metadata: { name: serverNamespace, labels } });
    const node = { api, apiPort: plane.port, image: IMAGE, folder: join(folder, serverNamespace) };
    const kubelet = startKubelet([serverNamespace, namespace], node);
    releases.push(kubelet.stop);
    const list = (kind: string) => async () => (await admin("GET", `${base}/${kind}`)).items;
    return {
      serverNamespace,
      namespace,
      kubelet,
      pods: list("pods"),
      claims: list("persistentvolumeclaims"),
      secrets: list("secrets"),
      /** Resolves once the quota is enforced. */
      async setQuota(hard: Record<string, string>) {
        const path = `${base}/resourcequotas/quota`;
        const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "quota" }, spec: { hard } };
        await admin("APPLY", `${path}?fieldManager=test`, quota);
        await until("the quota", async () => {
          const { spec, status } = await admin("GET", path);
          const counted = Object.keys(spec.hard).every((name) => status.used?.[name] !== undefined);
          return counted && JSON.stringify(status.hard) === JSON.stringify(spec.hard);
        });
      },
      /** Ends its pods' processes. */
      remove: kubelet.stop,
    };
  }

  /** Applies the chart in a new namespace, but for the server's own pod and volume: the test runs the server. */
  async function install({ values = {} }: { values?: object } = {}) {
    const site = await createSite();
    const { namespace, serverNamespace } = site;
    const objects = await render(serverNamespace, values);
    for (const object of objects.filter(({ kind }) => !["Deployment", "PersistentVolumeClaim"].includes(kind))) {
      await admin("POST", collectionOf(object), object);
    }
    const { serviceAccountName, containers } = objects.find(({ kind }) => kind === "Deployment").spec.template.spec;
    const account = `/api/v1/namespaces/${serverNamespace}/serviceaccounts/${serviceAccountName}`;
    const { token } = (await admin("POST", `${account}/token`, { spec: {} })).status;
    const asServer = createApi(plane.url, certificate, token);
    releases.push(asServer.close);
    const base = `/api/v1/namespaces/${namespace}`;
    await until("the role", () => asServer.call("GET", `${base}/pods`).catch(() => null));
    await until("the default account", () => admin("GET", `${base}/serviceaccounts/default`).catch(() => null));
    const url = `https://127.0.0.1:${proxy.port}`;
    const kubeconfig = writeKubeconfig(join(folder, `${namespace}.json`), { url, certificate, token, namespace });
    const settings = containers[0].env.filter(({ name, value }) => value && name.startsWith("WHEELHOUSE_KUBERNETES"));
    const env: Record<string, string> = Object.fromEntries(settings.map(({ name, value }) => [name, value]));
    return { ...site, kubeconfig, env: { ...env, WHEELHOUSE_KUBERNETES_CONFIG: kubeconfig }, asServer: asServer.call };
  }

  return {
    admin,
    helm,
    render,
    createSite,
    install,
    /** Cuts off whoever uses a kubeconfig from `install`, until the returned function is called. */
    outage() {
      proxy.cut();
      return proxy.restore;
    },
    async stop() {
      await Promise.all(releases.map((release) => release()));
      proxy.close();
      await plane.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Site = Awaited<ReturnType<Cluster["install"]>>;
