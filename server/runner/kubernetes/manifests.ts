import type { V1Container, V1ObjectMeta, V1PersistentVolumeClaim, V1Pod, V1Secret } from "@kubernetes/client-node";
import { SANDBOX_HOME } from "../sandbox/system";
import { RUNNER_PORT } from "./link";
import type { KubernetesSettings } from "./settings";

export const INSTALLATION_LABEL = "wheelhouse/installation";
/** On a volume from its creation until a workspace names it. Only such a volume is ever deleted unasked. */
export const UNFINISHED = "wheelhouse/unfinished";

/** The image's user. ssh looks for keys in this home whatever `HOME` says. */
const USER = { id: 1000, home: "/home/node" };
/** After `exec`, the key is in no process's variables or arguments, and on no disk. */
const HAND_OVER_KEY = 'key=$RUNNER_KEY; unset RUNNER_KEY; exec "$@" <<END\n$key\nEND\n';

/** What all of one installation's objects have in common. */
export interface Site {
  settings: KubernetesSettings;
  installation: string;
  dataDir: string;
  /** The runner's program, which the image has at the same paths as the server. */
  command: string[];
}

/** A workspace's volume, pod and secret all have this name. */
export interface Named {
  name: string;
  root: string;
  /** It has no volume, and its files end with the pod. */
  scratch?: boolean;
  /** Whether this is the first pod on its volume. */
  isNew: boolean;
}

function metadataOf({ settings, installation }: Site, { name, root }: Named, more = {}): V1ObjectMeta {
  return {
    name,
    labels: {
      ...settings.POD.labels,
      "app.kubernetes.io/managed-by": "wheelhouse",
      "app.kubernetes.io/component": "runner",
      [INSTALLATION_LABEL]: installation,
    },
    annotations: { ...more, "wheelhouse/root": root },
  };
}

export function claimManifest(site: Site, named: Named): V1PersistentVolumeClaim {
  return {
    metadata: metadataOf(site, named, { [UNFINISHED]: "true" }),
    spec: {
      accessModes: ["ReadWriteOnce"],
      storageClassName: site.settings.STORAGE_CLASS,
      resources: { requests: { storage: site.settings.STORAGE } },
    },
  };
}

/** The cluster deletes it with its pod. It is not immutable, or a node could give the next pod the key it has cached. */
export function secretManifest(site: Site, named: Named, pod: V1Pod, key: Buffer): V1Secret {
  const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name: named.name, uid: pod.metadata?.uid ?? "" }];
  const metadata = { ...metadataOf(site, named), ownerReferences };
  return { metadata, stringData: { key: key.toString("hex") } };
}

/** Folders keep the paths that they have on one machine, so git's worktrees and agents' histories survive a move. */
export function podManifest(site: Site, named: Named): V1Pod {
  const { name, root } = named;
  const { labels: _labels, annotations, imagePullPolicy, ...placement } = site.settings.POD;
  const mounts = [
    { name: "tmp", mountPath: "/tmp" },
    { name: "var-tmp", mountPath: "/var/tmp" },
    { name: "volume", subPath: "files", mountPath: root },
    { name: "volume", subPath: "data", mountPath: site.dataDir },
    { name: "volume", subPath: "home", mountPath: SANDBOX_HOME },
    { name: "volume", subPath: "home", mountPath: USER.home },
  ];
  const common = {
    image: site.settings.IMAGE,
    imagePullPolicy,
    workingDir: "/",
    resources: site.settings.RESOURCES,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    terminationMessagePolicy: "FallbackToLogsOnError",
  };
  // A node would make a missing subPath as root, and git refuses a repository in a folder of another user.
  const makeFolders: V1Container = {
    ...common,
    name: "folders",
    command: ["mkdir", "-p", ...new Set(mounts.flatMap(({ subPath }) => (subPath ? `/volume/${subPath}` : [])))],
    volumeMounts: [{ name: "volume", mountPath: "/volume" }],
  };
  return {
    metadata: metadataOf(site, named, annotations),
    spec: {
      ...placement,
      restartPolicy: "Never",
      terminationGracePeriodSeconds: 10,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // The pod's first process then reaps what shells and agents leave behind.
      shareProcessNamespace: true,
      securityContext: {
        runAsNonRoot: true,
        runAsUser: USER.id,
        runAsGroup: USER.id,
        fsGroup: USER.id,
        fsGroupChangePolicy: "OnRootMismatch",
        seccompProfile: { type: "RuntimeDefault" },
      },
      initContainers: named.isNew || named.scratch ? [makeFolders] : [],
      containers: [
        {
          ...common,
          name: "runner",
          command: ["/bin/sh", "-c", HAND_OVER_KEY, "sh", ...site.command, String(RUNNER_PORT)],
          env: [{ name: "RUNNER_KEY", valueFrom: { secretKeyRef: { name, key: "key" } } }],
          ports: [{ name: "runner", containerPort: RUNNER_PORT }],
          volumeMounts: mounts.sort((a, b) => a.mountPath.length - b.mountPath.length),
        },
      ],
      volumes: [
        { name: "volume", ...(named.scratch ? { emptyDir: {} } : { persistentVolumeClaim: { claimName: name } }) },
        { name: "tmp", emptyDir: {} },
        { name: "var-tmp", emptyDir: {} },
      ],
    },
  };
}
