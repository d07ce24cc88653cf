import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Cluster, Site } from "@/test/support/cluster";
import { startModel } from "@/test/support/model";
import { startTeam } from "@/test/support/team";

/** The server and its pods have one image, and so one PATH. Here, only these folders are in both. */
export const POD_PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

export const namesOf = async (list: () => Promise<{ metadata: { name: string } }[]>) =>
  (await list()).map(({ metadata }) => metadata.name);

/** Waits until the namespace holds exactly this many of each. */
export function expectObjects(site: Site, wanted: { pods: number; claims: number }) {
  const count = async () => ({
    pods: (await site.pods()).length,
    claims: (await site.claims()).length,
    secrets: (await site.secrets()).length,
  });
  return expect.poll(count).toEqual({ ...wanted, secrets: 0 });
}

export async function claimAt(site: Site, root: string): Promise<string> {
  return (await site.claims()).find(({ metadata }) => metadata.annotations["wheelhouse/root"] === root).metadata.name;
}

/** Reads a workspace's file from its volume, past the server. */
export async function readVolume(site: Site, root: string, path: string) {
  return readFileSync(join(site.kubelet.claimFolder(await claimAt(site, root)), "files", path), "utf8");
}

/** A team's server in this process, under the chart's own account in a new namespace. */
export async function startOnCluster(cluster: Cluster, options: Parameters<typeof startTeam>[0] = {}) {
  const [site, model] = await Promise.all([cluster.install(), startModel()]);
  onTestFinished(() => Promise.all([site.remove(), model.stop()]).then(() => {}));
  const team = await startTeam({ ...options, env: { ...model.env, ...site.env, ...options.env } });
  return { site, model, team };
}

export async function shell(runner, script: string): Promise<string> {
  const { stdout, stderr } = await runner.exec({ command: "sh", args: ["-c", script] });
  return `${stdout}${stderr}`;
}
