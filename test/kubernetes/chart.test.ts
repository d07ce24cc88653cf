import { readFileSync } from "node:fs";
import { BlockList } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { version } from "@/package.json";
import { openChat } from "@/test/support/chat";
import { CHART, type Cluster, type Site, startCluster } from "@/test/support/cluster";
import { collectionOf, until } from "@/test/support/cluster/api";
import { HOST_FROM_POD } from "@/test/support/cluster/container";
import { startModel } from "@/test/support/model";
import { foundTeam } from "@/test/support/people";
import { sharedPostgres } from "@/test/support/postgres";
import { TOKEN } from "@/test/support/workspace";

const SLOW = { timeout: 180_000 };
const EVERYTHING = {
  baseUrl: "https://IDE.example.test:8443/tools/ide/",
  image: { pullSecrets: ["registry", "mirror"] },
  database: { secret: "database", key: "uri" },
  envSecrets: ["keys"],
  env: { WHEELHOUSE_LOG: "info" },
  trustedProxies: ["10.42.0.0/16", "192.0.2.1", "fd00::1"],
  server: { standby: true, nodeSelector: { pool: "1" }, tolerations: [{ key: "pool", operator: "Exists" }] },
  data: { accessMode: "ReadWriteMany", storageClass: "shared" },
  workspaces: { quota: { pods: 50 }, resources: { limits: { cpu: 4 } }, pod: { labels: { team: "a" } } },
  ingress: { enabled: true, className: "nginx", tlsSecret: "ide" },
  previews: { url: "https://p{port}.ide.example.test", count: 2, tlsSecret: "previews" },
  networkPolicy: { blockedRanges: ["198.51.100.0/24"], allow: [{ to: [{ ipBlock: { cidr: "10.9.8.7/32" } }] }] },
};

let cluster: Cluster;
let site: Site;
beforeAll(async () => {
  cluster = await startCluster();
  site = await cluster.install();
}, SLOW.timeout);
afterAll(() => cluster?.stop());

const ofKind = (objects, kind: string) => objects.filter((object) => object.kind === kind);

describe("the API server accepts the chart", () => {
  test.each([
    ["with its defaults", {}],
    ["with everything on", EVERYTHING],
    ["with a standby on one node", { server: { standby: true }, database: { secret: "database" } }],
    [
      "in one namespace, with nothing optional",
      { workspaces: { namespace: "default" }, data: { existingClaim: "mine" }, networkPolicy: { enabled: false } },
    ],
  ])("%s, and its pod under the restricted profile", async (_name, values) => {
    const objects = await cluster.render(site.serverNamespace, values);
    const strictly = "dryRun=All&fieldValidation=Strict";
    for (const object of objects) {
      const path = `${collectionOf(object)}/${object.metadata.name}?fieldManager=test&force=true&${strictly}`;
      await cluster.admin("APPLY", path, object);
    }
    const { metadata, spec } = objects.find(({ spec }) => spec?.template).spec.template;
    const pods = `/api/v1/namespaces/${site.serverNamespace}/pods?${strictly}`;
    await cluster.admin("POST", pods, { metadata: { ...metadata, name: "server" }, spec });
    expect(objects[0].metadata.labels["app.kubernetes.io/version"]).toBe(version);
  });

  test("and refuses a pod that is not restricted in the workspaces' namespace", async () => {
    const pod = { metadata: { name: "loose" }, spec: { containers: [{ name: "main", image: "any" }] } };
    await expect(site.asServer("POST", `/api/v1/namespaces/${site.namespace}/pods`, pod)).rejects.toThrow(
      /violates PodSecurity "restricted/,
    );
  });
});

test.each([
  [{ baseUrl: "" }, /Set baseUrl/],
  [{ baseUrl: "ide.example.test" }, /baseUrl.*does not match/],
  [{ image: { repository: "" } }, /Set image.repository/],
  [{ server: { standby: true } }, /needs PostgreSQL/],
  [{ ingress: { enabled: true } }, /Set trustedProxies/],
  [{ env: { DATABASE_URL: "postgres://in-the-open" } }, /Remove env.DATABASE_URL/],
  [{ networkPolicy: { enable: false } }, /networkPolicy.*'enable' not allowed/],
])("the values %j are refused with the reason", async (values, reason) => {
  await expect(cluster.render("ide", values)).rejects.toThrow(reason);
});

test("the server's account may do only what the launcher needs, and only beside the workspaces", async () => {
  async function rightsIn(namespace: string) {
    const review = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews";
    const { status } = await site.asServer("POST", review, { spec: { namespace } });
    const granted = status.resourceRules.filter(({ resources }) => !resources[0].startsWith("selfsubject"));
    return granted.map(({ resources, verbs }) => `${resources}: ${verbs.join(" ")}`).sort();
  }
  expect(await rightsIn(site.namespace)).toEqual([
    "events: list",
    "persistentvolumeclaims: create get list patch delete",
    "pods: create get list delete",
    "secrets: create delete",
  ]);
  expect(await rightsIn(site.serverNamespace)).toEqual([]);
  const own = `namespaces/${site.namespace}`;
  for (const path of [`${own}/secrets`, `${own}/pods/any/log`, `${own}/pods/any/exec`, "pods", "nodes"]) {
    await expect(site.asServer("GET", `/api/v1/${path}`), path).rejects.toMatchObject({ status: 403 });
  }
});

test("the ingress gives each preview a host of its own, beside the sub-path", async () => {
  const [{ spec }] = ofKind(await cluster.render("ide", EVERYTHING), "Ingress");
  const routes = spec.rules.map(({ host, http }) => [
    host + http.paths[0].path,
    http.paths[0].backend.service.port.name,
  ]);
  expect(routes).toEqual([
    ["ide.example.test/tools/ide", "http"],
    ["p4100.ide.example.test/", "preview-4100"],
    ["p4101.ide.example.test/", "preview-4101"],
  ]);
  expect(spec.tls.flatMap(({ hosts }) => hosts)).toEqual(spec.rules.map(({ host }) => host));
});

describe("helm install --wait", () => {
  async function install(values: object, secrets: Record<string, Record<string, string>>) {
    const fresh = await cluster.createSite();
    onTestFinished(fresh.remove);
    const base = `/api/v1/namespaces/${fresh.serverNamespace}`;
    for (const [name, stringData] of Object.entries(secrets)) {
      await cluster.admin("POST", `${base}/secrets`, { metadata: { name }, stringData });
    }
    const release = ["--namespace", fresh.serverNamespace, "--wait", "--timeout=2m"];
    const upgrade = (more = {}) =>
      cluster.helm(["upgrade", "--install", "ide", CHART, ...release], { ...values, ...more });
    const servers = async () => (await cluster.admin("GET", `${base}/pods`)).items;
    onTestFailed(async () => {
      for (const { metadata, status } of await servers()) {
        console.log(
          metadata.name,
          JSON.stringify(status.containerStatuses ?? status),
          fresh.kubelet.log(metadata.name),
        );
      }
    });
    await upgrade();
    return {
      ...fresh,
      base,
      upgrade,
      servers,
      uninstall: () => cluster.helm(["uninstall", "ide", ...release.slice(0, 2)]),
    };
  }

  const isReady = (pod) => pod.status.containerStatuses?.[0].ready;

  test(
    "starts a server that passes its probes and runs a turn in a pod that the network policy covers",
    SLOW,
    async () => {
      // What the API server publishes of itself, in a cluster where it has a public address.
      await cluster.admin("POST", "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices", {
        metadata: { name: "kubernetes" },
        addressType: "IPv4",
        endpoints: [{ addresses: ["203.0.113.10"] }],
      });
      const { baseUrl, trustedProxies, previews, workspaces } = EVERYTHING;
      const values = { baseUrl, trustedProxies, previews, workspaces, envSecrets: ["keys"] };
      const model = await startModel();
      onTestFinished(model.stop);
      const keys = {
        ...model.env,
        ANTHROPIC_BASE_URL: model.url.replace("127.0.0.1", HOST_FROM_POD),
        WHEELHOUSE_TOKEN: TOKEN,
      };
      const release = await install(values, { keys });
      const [server] = await release.servers();
      for (const probe of ["startupProbe", "livenessProbe", "readinessProbe"] as const) {
        expect(await release.kubelet.passes(server.metadata.name, probe), probe).toBe(true);
      }
      expect(release.kubelet.log(server.metadata.name)).toContain(`/tools/ide/?token=${TOKEN}`);

      const team = await foundTeam(`http://${server.status.podIP}:4280/tools/ide/`);
      onTestFinished(team.disconnectAll);
      model.reply(
        "take a note",
        { tools: [{ name: "write_file", input: { path: "note.md", content: "Hello" } }] },
        "Done",
      );
      const turn = await openChat(team.admin, { mode: "accept_edits" }).say("take a note");
      expect(turn.changes.files).toMatchObject([{ path: "note.md" }]);
      const [runner] = await release.pods();
      expect(readFileSync(join(release.kubelet.claimFolder(runner.metadata.name), "files/note.md"), "utf8")).toBe(
        "Hello",
      );
      expect(runner.spec.containers[0].resources.limits).toMatchObject({ cpu: "4", memory: "4Gi" });

      const policies = `/apis/networking.k8s.io/v1/namespaces/${release.namespace}/networkpolicies`;
      const [{ spec: policy }] = (await cluster.admin("GET", policies)).items;
      expect(runner.metadata.labels).toMatchObject({ ...policy.podSelector.matchLabels, team: "a" });
      const [{ from, ports }, ...otherWaysIn] = policy.ingress;
      expect([from.length, otherWaysIn]).toEqual([1, []]);
      expect(server.metadata.labels).toMatchObject(from[0].podSelector.matchLabels);
      expect(ports.map(({ port }) => port)).toEqual([runner.spec.containers[0].ports[0].containerPort]);

      const [dns, internet, ...otherWaysOut] = policy.egress;
      expect([dns.ports.map(({ port }) => port), otherWaysOut]).toEqual([[53, 53], []]);
      const closed = new BlockList();
      for (const range of internet.to[0].ipBlock.except)
        closed.addSubnet(range.split("/")[0], Number(range.split("/")[1]));
      const inside = ["10.96.0.1", "172.20.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200", "203.0.113.10"];
      expect([...inside, "203.0.113.11"].filter((address) => closed.check(address))).toEqual(inside);

      await release.uninstall();
      const [data] = (await cluster.admin("GET", `${release.base}/persistentvolumeclaims`)).items;
      const workspacesNamespace = await cluster.admin("GET", `/api/v1/namespaces/${release.namespace}`);
      expect([data, workspacesNamespace].map(({ metadata }) => metadata.deletionTimestamp)).toEqual([
        undefined,
        undefined,
      ]);
    },
  );

  test(
    "with a standby ends, as does an upgrade, the standby takes over, and maintenance stops both",
    SLOW,
    async () => {
      const postgres = await sharedPostgres();
      const address = (await postgres.createDatabase()).replace("127.0.0.1", HOST_FROM_POD);
      const values = { server: { standby: true }, database: { secret: "database" } };
      const release = await install(values, { database: { DATABASE_URL: address } });
      const { kubelet, servers } = release;

      /** Resolves to the names of the leader and the standby. */
      const pair = (passes = (_pod) => true) =>
        until("a leader and a standby", async () => {
          const pods = await servers();
          const [leader, standby] = [pods.find(isReady), pods.find((pod) => !isReady(pod) && pod.status.podIP)];
          if (pods.length !== 2 || !leader || !standby || !pods.every(passes)) return null;
          return (
            (await kubelet.passes(standby.metadata.name, "livenessProbe")) &&
            [leader, standby].map((pod) => pod.metadata.name)
          );
        });

      const [leader, standby] = await pair();
      expect(await kubelet.passes(standby, "readinessProbe")).toBe(false);
      kubelet.unschedulable("Held back, so that the replacement cannot be the one to take over.");
      await kubelet.evict(leader);
      await until("the standby", () => kubelet.passes(standby, "readinessProbe"));
      kubelet.unschedulable(null);
      expect(await pair()).toEqual([standby, leader]);

      await release.upgrade({ env: { WHEELHOUSE_LOG: "error" } });
      await pair(({ spec }) => spec.containers[0].env.some(({ name }) => name === "WHEELHOUSE_LOG"));

      await release.upgrade({ server: { standby: true, maintenance: true } });
      const [idle] = await until("one pod", () => servers().then((pods) => pods.length === 1 && pods));
      const variables = idle.spec.containers[0].env.map(({ name }) => name);
      expect([isReady(idle), variables.includes("DATABASE_URL")]).toEqual([true, true]);
      const connected = "select from pg_stat_activity where datname = $1 and application_name like 'wheelhouse%'";
      await expect.poll(() => postgres.admin(connected, [new URL(address).pathname.slice(1)])).toEqual([]);
    },
  );
});
