import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolProgram } from "@/test/tools/locations";
import { freePort } from "../proxy";
import { createApi, until } from "./api";
import { HOST_FROM_POD } from "./container";

const KEPT_LOG_CHARS = 4000;
/** Real, since the launcher and the chart depend on what they do. Nothing schedules pods or provisions volumes. */
const CONTROLLERS = [
  "deployment",
  "garbagecollector",
  "pvc-protection",
  "replicaset",
  "resourcequota",
  "root-ca-cert-publisher",
  "serviceaccount",
  "statefulset",
];

/** Starts a program that dies with this process, however that ends. */
function startDaemon(folder: string, program: string, args: string[]) {
  const child = spawn("setpriv", ["--pdeathsig", "KILL", toolProgram("kubernetes", program), ...args], {
    cwd: folder,
    env: { PATH: "/usr/bin:/bin", HOME: folder } as never,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = `${log}${chunk}`.slice(-KEPT_LOG_CHARS);
  });
  let ended = false;
  const closed = new Promise((resolve) => child.on("close", resolve)).then(() => {
    ended = true;
  });
  return {
    /** Waits until `check` passes, and fails if the program ends first. */
    ready: (check: () => unknown) =>
      until(program, () => {
        if (ended) throw new Error(`${program} ended. Were the tools installed (tsx test/agents/install.ts)?\n${log}`);
        return Promise.resolve(check()).catch(() => false);
      }),
    stop() {
      child.kill("SIGKILL");
      return closed;
    },
  };
}

export function writeKubeconfig(file: string, { url, certificate, token, namespace = "default" }): string {
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster: { server: url, "certificate-authority-data": btoa(certificate) } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace } }],
    "current-context": "test",
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}

/** A real etcd, kube-apiserver and kube-controller-manager, on loopback and with their files in `folder`. */
export async function startControlPlane(folder: string) {
  const names = `subjectAltName=IP:127.0.0.1,IP:${HOST_FROM_POD}`;
  const newCertificate = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=cluster -addext ${names} -keyout key.pem -out cert.pem`;
  execFileSync("openssl", newCertificate.split(" "), { cwd: folder, stdio: "pipe" });
  const certificate = readFileSync(join(folder, "cert.pem"), "utf8");
  const token = randomUUID();
  writeFileSync(join(folder, "tokens.csv"), `${token},admin,admin,system:masters\n`);

  const daemons: ReturnType<typeof startDaemon>[] = [];
  function start(program: string, flags: string[]) {
    const daemon = startDaemon(folder, program, flags.join(" ").split(" "));
    daemons.push(daemon);
    return daemon;
  }
  const stopAll = () => Promise.all(daemons.map((daemon) => daemon.stop()));

  async function startApiServer() {
    const port = await freePort();
    const url = `https://127.0.0.1:${port}`;
    const api = createApi(url, certificate, token);
    const server = start("kube-apiserver", [
      `--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${port} --endpoint-reconciler-type=none`,
      "--tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv --authorization-mode=RBAC",
      "--service-account-issuer=https://cluster.test --service-account-key-file=cert.pem",
      "--service-account-signing-key-file=key.pem --service-cluster-ip-range=10.96.0.0/16",
      // This etcd is too old to tell the cache how far it has got.
      "--etcd-servers=unix://client:0 --watch-cache=false --enable-priority-and-fairness=false",
    ]);
    try {
      await server.ready(() => api.call("GET", "/readyz"));
      return { port, url, api };
    } catch (error) {
      await api.close();
      // It cannot be told to pick a port, and another test can take the free one first.
      if (String(error).includes("address already in use")) return startApiServer();
      throw error;
    }
  }

  try {
    // etcd takes the name of a socket file for a host and a port.
    await start("etcd", [
      "--data-dir=etcd --unsafe-no-fsync --logger=zap --log-level=error --heartbeat-interval=10 --election-timeout=100",
      "--listen-client-urls=unix://client:0 --advertise-client-urls=unix://client:0 --listen-peer-urls=unix://peer:0",
      "--initial-advertise-peer-urls=unix://peer:0 --initial-cluster=default=unix://peer:0",
    ]).ready(() => existsSync(join(folder, "client:0")));
    const { port, url, api } = await startApiServer();
    const kubeconfig = writeKubeconfig(join(folder, "admin.json"), { url, certificate, token });
    await start("kube-controller-manager", [
      `--kubeconfig=admin.json --controllers=${CONTROLLERS} --root-ca-file=cert.pem`,
      "--secure-port=0 --leader-elect=false --kube-api-qps=1000 --kube-api-burst=1000",
    ]).ready(() => api.call("GET", "/api/v1/namespaces/default/serviceaccounts/default"));
    return { port, url, certificate, api, kubeconfig, stop: () => Promise.all([api.close(), stopAll()]) };
  } catch (error) {
    await stopAll();
    throw error;
  }
}
