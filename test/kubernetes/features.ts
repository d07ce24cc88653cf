import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import releases from "@/config/backends.json";
import { dial, linkServer, RUNNER_PORT } from "@/server/runner/kubernetes/link";
import { agentsFolder } from "@/test/agents/locations";
import { startRegistry } from "@/test/agents/mock";
import { agentEnv } from "@/test/agents/setup";
import { DIALECTS } from "@/test/contract/dialects";
import { serveRepository } from "@/test/sandbox/repository";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import type { Cluster } from "@/test/support/cluster";
import { HOST_FROM_POD } from "@/test/support/cluster/container";
import { startModel } from "@/test/support/model";
import { startTeam } from "@/test/support/team";
import { packageRoot } from "@/test/support/workspace";
import { claimAt, expectObjects, namesOf, readVolume, shell, startOnCluster } from "./rig";

const EXAMPLE_MCP = join(packageRoot, "examples/mcp-env-info/server.js");
const DEV_SERVER = 'http.createServer((_, out) => out.end("app")).listen(5173, "127.0.0.1", () => console.log("up"))';

export function features(cluster: () => Cluster) {
  test("a turn uses a skill, an upload, MCP and a language server in a restricted pod, and is undone", async () => {
    const { site, model, team } = await startOnCluster(cluster(), { git: true, files: { "tsconfig.json": "{}" } });
    const { services, workspaceId, admin, dataDir } = team;
    const transport = { type: "stdio", command: process.execPath, args: [EXAMPLE_MCP] };
    const server = { name: "env", transport, secrets: { KEY: "kept apart" }, enabled: true, timeoutSeconds: 60 };
    await services.mcp.save(server, { isNew: true });
    const skill = { description: "Greets", body: "Say ahoy", enabled: true, groupIds: [] };
    await services.prompts.guidance.save("skill", "greet", skill, { create: true });
    const uploads = `/api/workspaces/${workspaceId}/uploads?name=data.bin`;
    const upload = await admin.fetch(uploads, { method: "POST", body: "\0uploaded" });
    const { write, shell: run, mcp } = DIALECTS.builtin;
    model.reply(
      "work",
      ({ raw }) => ({
        tools: [
          write("a.ts", "export const a: number = 'x';"),
          run(`cat ${dataDir}/skills/greet/SKILL.md ${/is at ([^)]+)\)/.exec(raw)[1]} | tr -d '\\0'`),
          mcp("env", "get_env_info"),
        ],
      }),
      "Done",
    );
    const chat = openChat(admin, { mode: "autonomous" });
    const sent = await chat.send("work", { attachments: [await upload.json()] });
    while (await Promise.race([chat.request(), chat.ended(sent).then(() => null)])) await chat.answer("allow");
    const turn = await chat.ended(sent);
    expect(turn.outcome).toEqual({ reason: "completed" });
    expect(JSON.stringify(model.requests().at(-1).toolResults)).toMatch(/Say ahoy.*uploaded.*Linux/i);
    expect(await readVolume(site, team.folder, "a.ts")).toContain("export const a");
    expect(existsSync(join(team.folder, "a.ts"))).toBe(false);
    expect(await services.languages.check(workspaceId, "a.ts")).toMatchObject([{ code: "2322" }]);
    await chat.undo(turn);
    await expect(readVolume(site, team.folder, "a.ts")).rejects.toThrow("ENOENT");

    await services.prompts.guidance.save("skill", "greet", { ...skill, body: "Say hello" }, { create: false });
    await services.prompts.preamble(workspaceId);
    const runner = services.workspaces.runner(workspaceId);
    expect(await shell(runner, `cat ${dataDir}/skills/greet/SKILL.md`)).toContain("Say hello");

    const dev = await runner.spawn({ command: process.execPath, args: ["-e", DEV_SERVER] });
    await dev.stdout.getReader().read();
    const link = await admin.api.previews.open.mutate({ workspaceId, port: 5173, ideOrigin: team.url });
    const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
    expect(await (await fetch(new URL(link).origin, { headers: { cookie } })).text()).toBe("app");

    // The second pod is the MCP server's, which has a secret.
    await expectObjects(site, { pods: 2, claims: 1 });
    const volume = await claimAt(site, team.folder);
    const pod = (await site.pods()).find(({ metadata }) => metadata.name === volume);
    expect(pod.spec).toMatchObject({ automountServiceAccountToken: false, restartPolicy: "Never" });
    expect(pod.spec.containers[0].resources.limits).toMatchObject({ cpu: "2", memory: "4Gi" });
    const seen = await shell(runner, `env; cat /proc/[0-9]*/environ; ls ${dataDir} /var/run/secrets`);
    expect(seen).not.toMatch(/RUNNER_KEY|kept apart|secret\.key|kubernetes\.io/);
    // Only the image's PATH has it.
    expect(await shell(runner, "command -v tini")).toBe("/opt/wheelhouse/bin/tini\n");
    for (const name of await namesOf(site.pods)) expect(site.kubelet.log(name)).not.toContain("as root");
    await expect(dial(pod.status.podIP, RUNNER_PORT, Buffer.alloc(32))).rejects.toThrow();
    expect(await runner.files.stat("tsconfig.json")).not.toBeNull();
  });

  test("the server does not talk to a pod that lacks its key", async () => {
    const server = linkServer(Buffer.alloc(32, 1), (socket) => socket.end("hello"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    await expect(dial("127.0.0.1", server.address().port, Buffer.alloc(32, 2))).rejects.toThrow();
    const socket = await dial("127.0.0.1", server.address().port, Buffer.alloc(32, 1));
    expect(String((await once(socket, "data"))[0])).toBe("hello");
    socket.destroy();
  });

  test("a clone gets worktrees and copies on its volume, is closed, reopened and deleted", async () => {
    const { site, team } = await startOnCluster(cluster());
    const { services, admin } = team;
    const { workspaces } = admin.api;
    let workspaceId: string;
    const url = `http://${HOST_FROM_POD}:${await serveRepository()}/`;
    for await (const update of services.git.clone(url)) workspaceId = update.workspaceId;
    const { root, name } = services.workspaces.get(workspaceId);
    expect(existsSync(root)).toBe(false);

    const worktree = await workspaces.addWorktree.mutate({ workspaceId });
    await services.workspaces.runner(worktree.id).files.write("new.txt", Buffer.from("new"));
    await workspaces.mergeWorktree.mutate({ workspaceId: worktree.id, message: "Add" });
    await expect(workspaces.deleteVolume.mutate({ workspaceId, name })).rejects.toThrow("has worktrees");
    expect(await workspaces.removeWorktree.mutate({ workspaceId: worktree.id })).toEqual({ keptBranch: null });

    const { folders } = services.subSessions;
    const [copy, empty] = [await folders.make("copy", workspaceId), await folders.make("empty", workspaceId)];
    for (const id of [copy, empty]) await services.workspaces.runner(id).files.write("sub.txt", Buffer.from("sub"));
    expect(await folders.merge(copy, "Take")).toEqual({ state: "merged" });
    await expect(folders.remove(empty)).rejects.toThrow("exists nowhere else");
    for (const id of [copy, empty]) await folders.discard(id);
    const left = `find ${team.dataDir}/worktrees ${team.dataDir}/folders -mindepth 1; ls`;
    expect(await shell(services.workspaces.runner(workspaceId), left)).toBe("cloned.txt\nnew.txt\nsub.txt\n");
    await expectObjects(site, { pods: 1, claims: 1 });

    await workspaces.close.mutate({ workspaceId });
    await expectObjects(site, { pods: 0, claims: 1 });
    expect(await workspaces.suggestFolders.query({ typed: `${team.dataDir}/projects/` })).toEqual([`${root}/`]);
    expect(await workspaces.open.mutate({ path: `${root}/` })).toMatchObject({ id: workspaceId });
    expect(await services.workspaces.runner(workspaceId).listFiles()).toContain("sub.txt");

    // Its pod cannot be removed now, and stays behind.
    const restore = cluster().outage();
    await workspaces.close.mutate({ workspaceId }).finally(restore);
    await workspaces.open.mutate({ path: root });

    await expect(workspaces.deleteVolume.mutate({ workspaceId, name: "other" })).rejects.toThrow("Nothing was deleted");
    await workspaces.deleteVolume.mutate({ workspaceId, name });
    await expectObjects(site, { pods: 0, claims: 0 });
    expect(await workspaces.list.query()).toHaveLength(1);
  });

  test("a real agent and an installed one run in a pod, with the model and session tools through the server", async () => {
    const [model, registry] = await Promise.all([startModel(), startRegistry(releases.gemini)]);
    onTestFinished(() => Promise.all([model.stop(), registry.stop()]).then(() => {}));
    registry.hold.release();
    const env = agentEnv(model);
    const { site, team } = await startOnCluster(cluster(), {
      git: true,
      env: { ...env, ...registry.env, npm_config_offline: "false", WHEELHOUSE_SANDBOX_ENV: Object.keys(env).join() },
    });
    const backend = "claude-code-acp";
    const { bin } = releases[backend];
    symlinkSync(join(agentsFolder, "node_modules/.bin", bin), join(team.base, "bin", bin));
    const remember = { name: "mcp__wheelhouse__save_memory", input: { type: "team_convention", content: "Use tabs" } };
    model.reply("write", { tools: [DIALECTS[backend].write(join(team.folder, "made.txt"), "made"), remember] }, "Done");
    const chat = openChat(team.admin, { backend });
    const sent = await chat.send("write");
    await Promise.race([chat.answer("allow"), chat.ended(sent)]);
    expect(await chat.ended(sent)).toMatchObject({ outcome: { reason: "completed" } });
    expect(await readVolume(site, team.folder, "made.txt")).toBe("made");
    const { episodes } = await team.admin.api.memory.search.query({ workspaceId: team.workspaceId, query: "tabs" });
    expect(episodes).toMatchObject([{ content: "Use tabs" }]);

    await team.admin.api.hostedAgents.install.mutate({ id: "gemini" });
    const turn = await openChat(team.admin, { backend: "gemini" }).say("hello");
    expect([turn.outcome, replyOf(turn)]).toEqual([{ reason: "completed" }, "Heard"]);
  });

  test("an installation moves in with its worktrees, checkpoints and homes, and its folders stay as they were", async () => {
    const [site, model] = await Promise.all([cluster().install(), startModel()]);
    onTestFinished(() => Promise.all([site.remove(), model.stop()]).then(() => {}));
    const files = { "-ü *.sh": "echo hi\r\n", "inner/private.txt": "private" };
    const team = await startTeam({ git: true, files, env: model.env });
    const { workspaceId, folder } = team;
    chmodSync(join(folder, "-ü *.sh"), 0o750);
    symlinkSync("/etc/passwd", join(folder, "link"));
    mkdirSync(join(team.base, "elsewhere"));
    const [inner, elsewhere] = [join(folder, "inner"), join(team.base, "elsewhere")];
    await team.admin.api.workspaces.open.mutate({ path: inner });
    const absent = await team.admin.api.workspaces.open.mutate({ path: elsewhere });
    const worktree = await team.admin.api.workspaces.addWorktree.mutate({ workspaceId });
    await shell(team.services.workspaces.runner(worktree.id), "echo draft > draft.txt");
    await shell(team.services.workspaces.runner(workspaceId), "echo mine > ~/.note");
    model.reply("write", { tools: [DIALECTS.builtin.write("made.txt", "made")] }, "Done");
    const before = openChat(team.admin, { mode: "autonomous" });
    const turn = await before.say("write");

    team.disconnectAll();
    Object.assign(team.env, site.env);
    renameSync(elsewhere, `${elsewhere}-away`);
    await team.restart();
    const { workspaces } = team.services;
    await expectObjects(site, { pods: 0, claims: 0 });
    expect(await shell(workspaces.runner(worktree.id), "git status --short")).toBe("?? draft.txt\n");
    const look = "stat -c %a ./-*; readlink link; cat ~/.note; ls";
    expect(await shell(workspaces.runner(workspaceId), look)).toBe("750\n/etc/passwd\nmine\n-ü *.sh\nlink\nmade.txt\n");
    const admin = { ...connect(team.url, undefined, { cookie: team.admin.cookie }), workspaceId };
    onTestFinished(admin.disconnect);
    await openChat(admin, {}, before.sessionId).undo(turn);
    await expect(readVolume(site, folder, "made.txt")).rejects.toThrow("ENOENT");
    expect(team.read("made.txt")).toBe("made");

    await expect(workspaces.runner(absent.id).files.list("")).rejects.toThrow(`has no folder ${elsewhere}`);
    await expectObjects(site, { pods: 1, claims: 1 });

    delete team.env.WHEELHOUSE_KUBERNETES_IMAGE;
    await expect(team.restart()).rejects.toThrow("are on Kubernetes volumes");
  });
}
