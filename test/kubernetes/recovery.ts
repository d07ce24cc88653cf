import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkCluster } from "@/server/runner/kubernetes";
import { MOCK_AGENT } from "@/test/agents/mock";
import { DIALECTS } from "@/test/contract/dialects";
import { hostPid, isRunning } from "@/test/runner/pids";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import type { Cluster } from "@/test/support/cluster";
import { HOST_FROM_POD } from "@/test/support/cluster/container";
import { startModel } from "@/test/support/model";
import { foundTeam } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { freePort } from "@/test/support/proxy";
import { startTeam } from "@/test/support/team";
import { claimAt, expectObjects, namesOf, readVolume, shell, startOnCluster } from "./rig";

const LONG_COMMAND = DIALECTS.builtin.shell("echo $$ > pid; sleep 600");
/** For what waits on a pod's start and a turn. */
const SLOW = { timeout: 60_000 };

export function recovery(cluster: () => Cluster) {
  test("a pod that is drained or runs out of memory mid-turn is replaced, and no message is lost", async () => {
    const { site, model, team } = await startOnCluster(cluster(), { files: { "a.txt": "kept" } });
    const { admin, workspaceId, folder } = team;
    const { volumes } = team.services.workspaces;

    model.reply("build", { tools: [LONG_COMMAND] }, "It was cut off");
    const chat = openChat(admin, { mode: "autonomous" });
    const first = await chat.send("build");
    void chat.answer("allow").catch(() => {});
    await expect.poll(() => readVolume(site, folder, "pid"), SLOW).toMatch(/\d\n/);
    const queued = await chat.send("next");
    const name = await claimAt(site, folder);
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name } };
    await cluster().admin("POST", `/api/v1/namespaces/${site.namespace}/pods/${name}/eviction`, eviction);
    expect(replyOf(await chat.ended(first))).toBe("It was cut off");
    expect(model.requests().flatMap(({ toolResults }) => toolResults)[0]).toContain("SIGKILL");
    expect(await chat.ended(queued)).toMatchObject({ outcome: { reason: "completed" } });

    symlinkSync(MOCK_AGENT, join(team.base, "bin/gemini"));
    const hosted = openChat(admin, { backend: "gemini" });
    const deaf = await hosted.send("deaf");
    await hosted.until(({ turns }) => turns[0] && replyOf(turns[0]) === "Busy");
    await site.setQuota({ pods: "0" });
    await site.kubelet.oomKill(name);
    expect((await hosted.ended(deaf)).outcome.failure.message).toContain("sandbox stopped");
    await expect.poll(() => volumes.status(workspaceId)).toMatchObject({ state: "failed", lost: { reason: "memory" } });
    expect((await hosted.say("hello")).outcome.failure.message).toContain("exceeded quota");

    await site.setQuota({ pods: "10" });
    site.kubelet.unschedulable("No room");
    const retried = admin.api.workspaces.startPod.mutate({ workspaceId });
    await expect
      .poll(() => volumes.status(workspaceId).problem)
      .toEqual({ reason: "unschedulable", detail: "No room" });
    const waiting = await hosted.send("hello");
    await hosted.until(({ turns }) => turns.length === 3);
    await hosted.stop();
    expect((await hosted.ended(waiting)).outcome).toEqual({ reason: "stopped" });
    const restore = cluster().outage();
    await expect
      .poll(() => volumes.status(workspaceId))
      .toMatchObject({ state: "starting", problem: { detail: expect.stringContaining("cannot be reached") } })
      .finally(restore);
    site.kubelet.unschedulable(null);
    await retried;
    expect(replyOf(await hosted.say("hello"))).toBe("Heard");
    expect(await readVolume(site, folder, "a.txt")).toBe("kept");
    await expectObjects(site, { pods: 1, claims: 1 });

    // Nor does a pod that cannot start hold up the server's own stop.
    site.kubelet.unschedulable("No room");
    await site.kubelet.crash(name);
    await hosted.send("hello");
    await expect.poll(() => volumes.status(workspaceId).problem?.reason).toBe("unschedulable");
    team.disconnectAll();
    await team.restart();
  });

  test("an idle pod stops and its files stay, while an unused volume is taken back", async () => {
    const { site, team } = await startOnCluster(cluster(), { env: { WHEELHOUSE_KUBERNETES_IDLE_SECONDS: "0.2" } });
    const { workspaces } = team.services;
    const { id } = await team.admin.api.workspaces.create.mutate({ name: " 空 " });
    expect(workspaces.get(id).name).toBe("空");
    await shell(workspaces.runner(id), "echo kept > a.txt");
    await expectObjects(site, { pods: 0, claims: 1 });
    expect(await shell(workspaces.runner(id), "cat a.txt")).toBe("kept\n");
    await expect.poll(() => workspaces.volumes.status(id)).toEqual({ state: "stopped", problem: null, lost: null });

    // Checking the agent types looks into workspaces, and must not start every pod for that.
    mkdirSync(join(team.dataDir, "config"));
    await team.services.agentTypes.reload();
    expect(await site.claims()).toHaveLength(1);

    // As the chat API does with a project that it made for a request that then failed.
    mkdirSync(join(team.base, "unused"));
    await workspaces.retract((await workspaces.add({ root: join(team.base, "unused") })).id);
    await expectObjects(site, { pods: 0, claims: 1 });
  });

  test("a full quota, a bad image, a failed clone or an outage leaves no half-made workspace", async () => {
    const { site, team } = await startOnCluster(cluster());
    const { workspaces } = team.admin.api;
    const create = () => workspaces.create.mutate({ name: "new" });
    mkdirSync(join(team.base, "folder"));
    const open = () => workspaces.open.mutate({ path: join(team.base, "folder") });
    const expectNothing = async () => {
      await expectObjects(site, { pods: 0, claims: 0 });
      expect(await team.services.db.selectFrom("workspaces").select("id").execute()).toHaveLength(1);
    };

    await site.setQuota({ persistentvolumeclaims: "0" });
    await expect(create()).rejects.toThrow(/refused to create the volume: exceeded quota/);
    await site.setQuota({ pods: "0" });
    await expect(open()).rejects.toThrow(/refused to create the pod: exceeded quota/);
    await site.setQuota({ secrets: "0" });
    await expect(create()).rejects.toThrow(/refused to create a secret for the pod: exceeded quota/);
    await expectNothing();
    await site.setQuota({ pods: "10" });

    const clone = team.services.git.clone(`http://${HOST_FROM_POD}:${await freePort()}/none.git`);
    await expect(clone.next()).rejects.toThrow();
    await expect(workspaces.create.mutate({ name: "../up" })).rejects.toThrow("hold a slash");
    await expectNothing();

    const restore = cluster().outage();
    try {
      await expect(create()).rejects.toThrow(/The cluster at https:\S+ cannot be reached/);
    } finally {
      restore();
    }

    team.disconnectAll();
    team.env.WHEELHOUSE_KUBERNETES_IMAGE = "registry.test/none:1";
    await team.restart();
    const draft = await team.services.workspaces.draft("new");
    await expect(draft.finish().finally(draft.close)).rejects.toThrow(/cannot be pulled.*registry.test\/none:1/);
    await expectNothing();
  });

  test("the server says why it cannot use a cluster, and does not start", async () => {
    const site = await cluster().install();
    onTestFinished(site.remove);
    const start = (env) => startTeam({ env: { ...site.env, ...env } });
    await expect(start({ WHEELHOUSE_KUBERNETES_NAMESPACE: "default" })).rejects.toThrow(
      /may not create pods, .*list events in the namespace default/,
    );
    await expect(start({ WHEELHOUSE_KUBERNETES_CONFIG: "" })).rejects.toThrow("not in a cluster");
    await expect(start({ WHEELHOUSE_KUBERNETES_STORAGE: "lots" })).rejects.toThrow("_STORAGE: must be a quantity");
    await expect(start({ WHEELHOUSE_KUBERNETES_POD: '{"hostPID":true}' })).rejects.toThrow(/_POD: .*hostPID/);
    await expect(start({ WHEELHOUSE_KUBERNETES_POD: "{" })).rejects.toThrow("_POD: must be JSON");
    expect(await checkCluster(site.env)).toContain(site.namespace);
    const restore = cluster().outage();
    await expect(start({}).finally(restore)).rejects.toThrow("cannot be reached");
  });

  test("after kill -9 of the server no agent works on, and the next clears away only what is surely its own", async () => {
    const [site, model] = await Promise.all([cluster().install(), startModel()]);
    const server = await startServer({ args: ["--team"], env: { ...model.env, ...site.env }, postgres: true });
    const { admin, disconnectAll } = await foundTeam(server.url);
    onTestFinished(async () => {
      disconnectAll();
      await Promise.all([server.dispose(), model.stop()]);
      await site.remove();
    });
    model.reply("build", { tools: [LONG_COMMAND] }, "Done");
    const chat = openChat(admin, { mode: "autonomous" });
    const sent = await chat.send("build");
    void chat.answer("allow").catch(() => {});
    await expect.poll(() => readVolume(site, server.folder, "pid"), SLOW).toMatch(/\d\n/);
    const pid = hostPid(await readVolume(site, server.folder, "pid"), server.folder);
    await server.kill();
    await expect.poll(() => isRunning(pid)).toBe(false);

    const [{ metadata, spec }] = await site.claims();
    const base = `/api/v1/namespaces/${site.namespace}`;
    const unfinished = { "wheelhouse/unfinished": "true" };
    const foreign = { ...metadata.labels, "wheelhouse/installation": "another" };
    for (const [name, labels, annotations] of [
      ["half-made", metadata.labels, unfinished],
      ["unknown", metadata.labels, {}],
      ["foreign", foreign, unfinished],
    ]) {
      await cluster().admin("POST", `${base}/persistentvolumeclaims`, {
        metadata: { name, labels, annotations },
        spec,
      });
      await cluster().admin("POST", `${base}/secrets`, { metadata: { name, labels } });
    }
    const [pod] = await site.pods();
    const orphan = { name: "orphan", labels: metadata.labels };
    const containers = [{ ...pod.spec.containers[0], image: "registry.test/none:1", volumeMounts: [] }];
    const idle = { containers, securityContext: pod.spec.securityContext };
    await cluster().admin("POST", `${base}/pods`, { metadata: orphan, spec: idle });
    await cluster().admin("POST", `${base}/pods`, { metadata: { name: "foreign", labels: foreign }, spec: idle });
    // As if the server had been killed between storing the volume's name and taking the mark off.
    const own = `${base}/persistentvolumeclaims/${metadata.name}`;
    await cluster().admin("PATCH", own, { metadata: { annotations: unfinished } });

    disconnectAll();
    await server.restart();
    await expect.poll(() => namesOf(site.claims)).toEqual(["foreign", "unknown", metadata.name]);
    await expect.poll(() => namesOf(site.secrets)).toEqual(["foreign"]);
    expect((await cluster().admin("GET", own)).metadata.annotations).not.toMatchObject(unfinished);

    const again = { ...connect(server.url, undefined, { cookie: admin.cookie }), workspaceId: admin.workspaceId };
    onTestFinished(again.disconnect);
    const resumed = openChat(again, {}, chat.sessionId);
    expect(await resumed.ended(sent)).toMatchObject({ outcome: { reason: "interrupted" } });
    model.reply("again", "Back");
    expect(replyOf(await resumed.say("again"))).toBe("Back");
    await expect
      .poll(async () => (await namesOf(site.pods)).filter((name) => name !== metadata.name))
      .toEqual(["foreign"]);
  });
}
