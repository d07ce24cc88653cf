import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentsFolder } from "@/test/agents/locations";
import { MOCK_AGENT } from "@/test/agents/mock";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { DIALECTS } from "@/test/contract/dialects";
import { canSandbox } from "@/test/runner/sandboxed";
import { openChat, replyOf } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { startTeam } from "@/test/support/team";
import { packageRoot } from "@/test/support/workspace";

const SECRET = "mcp-dummy-secret";
const EXAMPLE_MCP = join(packageRoot, "examples/mcp-env-info/server.js");

describe.runIf(canSandbox)("in a team", () => {
  test("an MCP server's secrets stay out of the workspace, while both kinds of agent use its tools", async () => {
    const model = await startModel();
    onTestFinished(model.stop);
    const env = agentEnv(model);
    const team = await startTeam({ env: { ...env, WHEELHOUSE_SANDBOX_ENV: Object.keys(env).join() } });
    installAgents(team);
    const { admin, services, workspaceId } = team;
    const args = ["-c", `[ -n "$DUMMY_TOKEN" ] && exec node ${EXAMPLE_MCP}`];
    const server = { name: "env", transport: { type: "stdio", command: "sh", args }, secrets: { DUMMY_TOKEN: SECRET } };
    await admin.api.mcp.save.mutate(server);
    expect((await services.mcp.tools(workspaceId)).failures).toEqual([]);
    const seenInWorkspace = async () => {
      const look = { command: "sh", args: ["-c", "cat /proc/*/environ /proc/*/cmdline"] };
      return String((await services.workspaces.runner(workspaceId).exec(look)).stdout).includes(SECRET);
    };

    for (const backend of ["builtin", "claude-code-acp"]) {
      model.reply(`use ${backend}`, { tools: [DIALECTS[backend].mcp("env", "get_env_info")] }, "Seen");
      await openChat(admin, { backend, mode: "autonomous" }).say(`use ${backend}`);
      expect(model.requests().at(-1).toolResults.join(), backend).toContain(process.versions.node);
      expect(await seenInWorkspace(), backend).toBe(false);
    }

    const added = { type: "stdio", name: "added", command: "sh", args, env: server.secrets };
    const takeAway = services.mcp.register("some-plugin", added);
    expect((await services.mcp.tools(workspaceId)).tools.map(({ name }) => name)).toContain("mcp__added__get_env_info");
    expect(await seenInWorkspace()).toBe(false);
    takeAway();

    await admin.api.mcp.save.mutate({ ...server, inWorkspace: true });
    await services.mcp.tools(workspaceId);
    expect(await seenInWorkspace()).toBe(true);
  });

  test("an agent's variables cannot hold a key, and can stand for a token of the proxy", async () => {
    const model = await startModel();
    onTestFinished(model.stop);
    const { admin } = await startTeam({ env: { ...model.env, WHEELHOUSE_SANDBOX_PATHS: agentsFolder } });
    const save = (env) =>
      admin.api.hostedAgents.save.mutate({
        id: "mock",
        create: true,
        options: { name: "Mock", command: MOCK_AGENT, env },
      });
    await expect(save({ MOCK_API_KEY: "dummy" })).rejects.toThrow("Every editor could read MOCK_API_KEY");
    await save({ MOCK_API_KEY: "{anthropic.key}", MOCK_URL: "{anthropic.url}", MOCK_COLOUR: "red" });
    expect(JSON.parse(replyOf(await openChat(admin, { backend: "mock" }).say("env")))).toMatchObject({
      MOCK_API_KEY: expect.stringMatching(/^wh-agent-/),
      MOCK_URL: expect.stringContaining("/api/model-proxy"),
      MOCK_COLOUR: "red",
    });
  });
});
