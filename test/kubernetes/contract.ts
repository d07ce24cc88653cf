import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pino from "pino";
import { afterAll, beforeAll, vi } from "vitest";
import { createPods } from "@/server/runner/kubernetes";
import type { WorkspacePod } from "@/server/runner/kubernetes/workspace-pod";
import { runnerContract } from "@/test/runner/contract";
import type { Cluster, Site } from "@/test/support/cluster";
import { packageRoot } from "@/test/support/workspace";
import { POD_PATH } from "./rig";

/**
 * The suite changes its workspace behind the runner's back, and deletes it. So its scratch folders are made on a
 * volume, and each is served as a worktree is: by a connection of its own to the volume's pod.
 */
export function podContract(cluster: () => Cluster) {
  const pods = new Map<string, Promise<WorkspacePod>>();
  let site: Site;
  let base: string;

  beforeAll(async () => {
    site = await cluster().install();
    base = realpathSync(mkdtempSync(join(tmpdir(), "wheelhouse-")));
    mkdirSync(join(base, "files"));
    vi.stubEnv("TMPDIR", join(base, "files"));
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    for (const pod of pods.values()) await (await pod).runner.close();
    await site.remove();
    rmSync(base, { recursive: true, force: true });
  });

  async function startPod(env): Promise<WorkspacePod> {
    const name = `contract-${pods.size}`;
    const [root, dataDir] = [join(base, "files"), join(base, "data")];
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const claims = `/api/v1/namespaces/${site.namespace}/persistentvolumeclaims`;
    await cluster().admin("POST", claims, { metadata: { name }, spec });
    mkdirSync(site.kubelet.claimFolder(name), { recursive: true });
    symlinkSync(root, join(site.kubelet.claimFolder(name), "files"));
    const config = { dataDir, packageRoot, env: { ...env, ...site.env, PATH: POD_PATH }, host: "127.0.0.1", port: 0 };
    const launcher = await createPods(config, { id: name, volumes: [] }, pino({ enabled: false }));
    return launcher.open({ root, stateDir: join(dataDir, "state"), volume: name });
  }

  runnerContract(async ({ folder, dataDir, env }) => {
    // A pod's variables are set when the server starts.
    const passed = env.WHEELHOUSE_SANDBOX_ENV ?? "";
    if (!pods.has(passed)) pods.set(passed, startPod(env));
    return (await pods.get(passed)).guest({ root: folder, stateDir: join(dataDir, "state/test") });
  });
}
