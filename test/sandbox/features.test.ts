import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import releases from "@/config/backends.json";
import { startRegistry } from "@/test/agents/mock";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { DIALECTS } from "@/test/contract/dialects";
import { canSandbox } from "@/test/runner/sandboxed";
import { openChat, replyOf } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { startTeam } from "@/test/support/team";
import { packageRoot } from "@/test/support/workspace";
import { serveRepository } from "./repository";

const EXAMPLE_MCP = join(packageRoot, "examples/mcp-env-info/server.js");
const DEV_SERVER = `
const server = http.createServer((_, response) => response.end("app")).listen(5173, "127.0.0.1", () => console.log("up"));
new (require("${packageRoot}/node_modules/ws").Server)({ server }).on("connection", (socket) => socket.send("hot"));`;

describe.runIf(canSandbox)("in a sandbox", () => {
  test("a turn with a skill, an upload, MCP and a language server can be undone", async () => {
    const model = await startModel();
    onTestFinished(model.stop);
    const team = await startTeam({ git: true, env: model.env, files: { "tsconfig.json": "{}" } });
    const { services, workspaceId, admin, dataDir } = team;
    await services.mcp.save(
      {
        name: "env",
        transport: { type: "stdio", command: "node", args: [EXAMPLE_MCP] },
        secrets: {},
        enabled: true,
        timeoutSeconds: 60,
      },
      { isNew: true },
    );
    await services.prompts.guidance.save(
      "skill",
      "greet",
      { description: "Greets", body: "Say ahoy", enabled: true, groupIds: [] },
      { create: true },
    );
    const upload = await admin.fetch(`/api/workspaces/${workspaceId}/uploads?name=data.bin`, {
      method: "POST",
      body: "\0uploaded",
    });
    const { write, shell, mcp } = DIALECTS.builtin;
    model.reply(
      "work",
      ({ raw }) => ({
        tools: [
          write("a.ts", "export const a: number = 'x';"),
          shell(`cat ${dataDir}/skills/greet/SKILL.md ${/is at ([^)]+)\)/.exec(raw)[1]} | tr -d '\\0'`),
          mcp("env", "get_env_info"),
        ],
      }),
      "Done",
    );
    const chat = openChat(admin, { mode: "autonomous" });
    const sent = await chat.send("work", { attachments: [await upload.json()] });
    while (await Promise.race([chat.request(), chat.ended(sent).then(() => null)])) await chat.answer("allow");
    const turn = await chat.ended(sent);
    expect(replyOf(turn)).toBe("Done");
    expect(JSON.stringify(model.requests().at(-1).toolResults)).toMatch(/Say ahoy.*uploaded.*Linux/i);
    expect(await services.languages.check(workspaceId, "a.ts")).toMatchObject([{ code: "2322" }]);
    const runner = services.workspaces.runner(workspaceId);
    const served = await runner.spawn({ command: "node", args: [EXAMPLE_MCP, "--http", "0"] });
    const url = String(Buffer.from((await served.stdout.getReader().read()).value)).trim();
    const { tools } = await services.mcp.tools(workspaceId, [{ type: "http", name: "web", url, headers: {} }]);
    expect((await tools[0].call({}, new AbortController().signal)).text).toContain("Linux");
    await chat.undo(turn);
    expect(existsSync(join(team.folder, "a.ts"))).toBe(false);
  });

  test("a clone gets a worktree, which is merged back and removed", async () => {
    const port = await serveRepository();
    const { services, admin } = await startTeam({ env: { WHEELHOUSE_SANDBOX_PORTS: String(port) } });
    let workspaceId: string;
    for await (const update of services.git.clone(`http://127.0.0.1:${port}/`)) workspaceId = update.workspaceId;
    const { id, root } = await admin.api.workspaces.addWorktree.mutate({ workspaceId });
    const [parent, worktree] = [workspaceId, id].map(services.workspaces.runner);
    await worktree.files.write("new.txt", Buffer.from("new"));
    for (const [runner, other] of [
      [parent, worktree],
      [worktree, parent],
    ]) {
      expect((await runner.exec({ command: "cat", args: [`${other.root}/cloned.txt`] })).stderr).toContain("No such");
    }
    expect(await admin.api.workspaces.mergeWorktree.mutate({ workspaceId: id, message: "Add" })).toEqual({
      state: "merged",
    });
    expect(await parent.listFiles()).toEqual(["cloned.txt", "new.txt"]);
    expect(await admin.api.workspaces.removeWorktree.mutate({ workspaceId: id })).toEqual({ keptBranch: null });
    expect(existsSync(root)).toBe(false);
    expect(String((await parent.exec({ command: "git", args: ["branch"] })).stdout)).toBe("* main\n");
  });

  test("a preview reaches its own workspace's app, until the visitor's role ends", async () => {
    const team = await startTeam();
    const { workspaceId, admin } = team;
    const editor = await team.join("editor");
    const dev = await team.services.workspaces.runner(workspaceId).spawn({ command: "node", args: ["-e", DEV_SERVER] });
    await dev.stdout.getReader().read();
    const link = await editor.api.previews.open.mutate({ workspaceId, port: 5173, ideOrigin: team.url });
    const { origin } = new URL(link);
    const headers = { cookie: (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0] };
    expect(await (await fetch(origin, { headers })).text()).toBe("app");
    const socket = new WebSocket(origin, { headers });
    expect(String((await once(socket, "message"))[0])).toBe("hot");
    const closed = once(socket, "close");
    await admin.api.members.set.mutate({ workspaceId, personId: editor.id, role: null });
    await closed;
    expect((await fetch(origin, { headers })).status).toBe(401);
  });

  test("an agent is installed into the data folder and runs from there", async () => {
    const registry = await startRegistry(releases.gemini);
    onTestFinished(registry.stop);
    registry.hold.release();
    const team = await startTeam({
      env: {
        ...registry.env,
        WHEELHOUSE_SANDBOX_ENV: Object.keys(registry.env).join(),
        WHEELHOUSE_SANDBOX_PORTS: new URL(registry.env.npm_config_registry).port,
      },
    });
    await team.admin.api.hostedAgents.install.mutate({ id: "gemini" });
    expect(replyOf(await openChat(team.admin, { backend: "gemini" }).say("hello"))).toBe("Heard");
  });

  test("a hosted agent writes a file and uses a session tool", async () => {
    const model = await startModel();
    onTestFinished(model.stop);
    const env = agentEnv(model);
    const team = await startTeam({ git: true, env: { ...env, WHEELHOUSE_SANDBOX_ENV: Object.keys(env).join() } });
    installAgents(team);
    const backend = "claude-code-acp";
    const remember = { name: "mcp__wheelhouse__save_memory", input: { type: "team_convention", content: "Use tabs" } };
    model.reply(
      "write",
      { tools: [DIALECTS[backend].write(join(team.folder, "made.txt"), "made"), remember] },
      "Written",
    );
    const chat = openChat(team.admin, { backend });
    const sent = await chat.send("write");
    await Promise.race([chat.answer("allow"), chat.ended(sent)]);
    expect(await chat.ended(sent)).toMatchObject({ outcome: { reason: "completed" } });
    expect(team.read("made.txt")).toBe("made");
    const { episodes } = await team.admin.api.memory.search.query({ workspaceId: team.workspaceId, query: "tabs" });
    expect(episodes).toMatchObject([{ content: "Use tabs" }]);
    expect(existsSync(join(team.dataDir, "homes", team.workspaceId, ".claude"))).toBe(true);
  });
});
