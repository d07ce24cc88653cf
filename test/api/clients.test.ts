import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModel } from "@/test/support/model";
import { CLI, startServer } from "@/test/support/process";
import { freePort } from "@/test/support/proxy";
import { packageRoot } from "@/test/support/workspace";
import { toolFolder } from "@/test/tools/locations";

async function setUp() {
  const model = await startModel();
  const grpcPort = await freePort();
  const server = await startServer({ env: model.env, args: ["--grpc-port", String(grpcPort)] });
  onTestFinished(() => server.dispose().then(() => model.stop()));
  const env = {
    ...server.env,
    PATH: `${server.env.PATH}:${toolFolder("grpcurl")}/bin`,
    URL: server.url.slice(0, -1),
    GRPC: `127.0.0.1:${grpcPort}`,
  };
  const exec = (command, args, input = "") =>
    new Promise((resolve) => {
      const child = execFile(command, args, { env, cwd: server.folder }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.on("error", () => {}).end(input);
    });
  return { model, server, env, exec };
}

test("the documented curl and grpcurl examples run", async () => {
  const { model, exec } = await setUp();
  model.reply("Describe", "A small project.");
  const exampleOf = (page, tool) =>
    readFileSync(join(packageRoot, `docs/${page}.md`), "utf8")
      .split(`\`\`\`sh ${tool}\n`)[1]
      .split("```")[0];
  for (const [tool, received] of [
    ["curl", { system: "Answer in one sentence." }],
    ["grpcurl", { prompt: "Briefly: Describe this project" }],
  ]) {
    const { code, stdout, stderr } = await exec("bash", [
      "-ec",
      `cd "$0"\n${exampleOf("api", tool)}`,
      join(packageRoot, "config/proto"),
    ]);
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/prompt_start[\s\S]*A small[\s\S]*end_turn/);
    expect(model.requests().at(-1)).toMatchObject(received);
  }
  const { stdout } = await exec("bash", ["-ec", exampleOf("automation", "curl")]);
  expect(JSON.parse(stdout)).toMatchObject({ success: true, job: { name: "Weekday notes" } });
});

test("gRPC has the same sign-in, rules and refusals", async () => {
  const { model, server, env, exec } = await setUp();
  const call = (method, body, token = server.token) =>
    exec("grpcurl", [
      "-plaintext",
      "-import-path",
      join(packageRoot, "config/proto"),
      "-proto",
      "agent.proto",
      "-H",
      `authorization: Bearer ${token}`,
      "-d",
      JSON.stringify(body),
      env.GRPC,
      `agent.AgentService/${method}`,
    ]);
  const answer = async (method, body) => JSON.parse((await call(method, body)).stdout);
  for (const method of ["Chat", "SubscribeProgress", "CancelSession", "GetStatus", "StopAgent"]) {
    expect((await call(method, {}, "wrong")).stderr).toContain("Unauthenticated");
  }
  expect((await call("Chat", { prompt: "x", user_prompt: "dropped" })).stderr).toMatch(
    /InvalidArgument[\s\S]*user_prompt/,
  );
  expect((await call("SubscribeProgress", { session_id: "nope" })).stderr).toContain("NotFound");

  const hold = model.hold();
  model.reply("slow", { text: "…", hold });
  const { sessionId: session_id, projectId: project_id } = await answer("Chat", {
    prompt: "slow",
    system_prompt: "",
    agent_config: { agent_server: { agent_id: "builtin", args: [], env: {} }, context_servers: {} },
    model_config: { id: "mine", model: "their-model", api_key: "their-key", api_base: model.url },
    attachments: [{ text: { source: { base64: { data: btoa("attached words"), mime_type: "text/plain" } } } }],
  });
  await hold.reached;
  expect(model.requests()[0]).toMatchObject({
    model: "their-model",
    prompt: expect.stringContaining("attached words"),
    system: expect.stringContaining("coding agent"),
  });
  expect(await answer("GetStatus", { project_id })).toEqual({ status: "busy", isFound: true });
  expect(await answer("CancelSession", { session_id })).toMatchObject({ result: "CANCEL_RESULT_SUCCESS" });
  expect((await call("SubscribeProgress", { session_id })).stdout).toContain('"subType": "cancelled"');
  expect((await answer("StopAgent", { project_id })).result).toBe("stopped");
  expect((await answer("StopAgent", { project_id })).result).toBe("already_stopped");
});

test("wheelhouse run prints the reply, with or without a running server, and fails when the turn does", async () => {
  const { model, server, exec } = await setUp();
  const run = (args, input?) => exec(process.execPath, [CLI, "run", "--data-dir", server.dataDir, ...args], input);
  model.reply(
    "write",
    { tools: [{ name: "write_file", input: { path: "a.txt", content: "x" } }] },
    "All \u001b[2Jdone",
  );
  model.reply("fail", { error: { status: 401 } });

  expect(await run(["write"])).toMatchObject({
    code: 0,
    stdout: "All [2Jdone\n",
    stderr: expect.stringContaining("Rejected"),
  });
  expect(() => server.read("a.txt")).toThrow(/ENOENT/);
  expect(await run(["fail", "--url", server.url])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^wheelhouse: .*key/i),
  });
  expect(await run(["x", "--type", "nope"])).toMatchObject({ code: 1, stderr: expect.stringContaining('"nope"') });

  // The sub-agent's write waits for an answer, so the parent's turn ends first.
  const delegate = { name: "create_sub_session", input: { task_description: "write" } };
  model.reply("delegate", { tools: [delegate] }, "Handed over");
  model.reply("[2Jdone", "It has reported");
  expect(await run(["delegate"])).toMatchObject({
    code: 0,
    stdout: "Handed over\nIt has reported\n",
    stderr: expect.stringContaining("Rejected"),
  });

  await server.kill();
  const { code, stdout } = await run(["-", "--json", "--mode", "accept_edits"], "write");
  expect([code, JSON.parse(stdout.trim().split("\n").at(-1)).subType, server.read("a.txt")]).toEqual([
    0,
    "end_turn",
    "x",
  ]);
});
