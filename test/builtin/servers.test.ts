import { join } from "node:path";
import { expect, test } from "vitest";
import { replyOf } from "../support/chat";
import { packageRoot } from "../support/workspace";
import { call, noticesOf, setUp } from "./support";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "tsconfig.json": JSON.stringify({
    compilerOptions: { strict: true, module: "nodenext", rootDir: "src", outDir: "out" },
    include: ["src"],
  }),
  "src/price.ts": "export function price(): number {\n  return 1;\n}\n",
  "src/use.ts": 'import { price } from "./price.js";\nexport const twice = price() * 2;\n',
  "price.test.js": [
    'import assert from "node:assert";',
    'import { execFileSync } from "node:child_process";',
    `execFileSync(${JSON.stringify(join(packageRoot, "node_modules/.bin/tsc"))});`,
    'assert.equal((await import("./out/use.js")).twice, 4);',
  ].join("\n"),
};

test("the agent breaks a type, gets the real diagnostic, fixes it and runs the tests", async () => {
  const { run, model } = await setUp({ files: PROJECT });
  const edit = (old_string, new_string) => call("edit_file", { path: "src/price.ts", old_string, new_string });
  const diagnostic = /error src\/price\.ts:2:3 \[\w+ 2322\] Type 'string' is not assignable to type 'number'/;

  expect(await run(edit("1", '"2"'))).toEqual([expect.stringMatching(diagnostic)]);

  const results = await run(
    call("diagnostics", { path: "src/price.ts" }),
    edit('"2"', "2"),
    call("definition", { path: "src/use.ts", line: 2, symbol: "price" }),
    call("references", { path: "src/price.ts", line: 1, symbol: "price" }),
    call("bash", { command: "npm test" }),
  );
  expect(results).toEqual([
    expect.stringMatching(diagnostic),
    "Changed src/price.ts.",
    "src/price.ts:1:17",
    expect.stringContaining("src/use.ts:2:22"),
    expect.stringMatching(/pass 1\n. fail 0/),
  ]);
  const [first, , turnStart] = model.requests();
  expect(turnStart.prompt).toMatch(diagnostic);
  expect(turnStart.system).toBe(first.system);
});

/** Offers one tool, and never answers a call to it. */
const HANGING_SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === "tools/call") return;
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "h", version: "1" } },
    "tools/list": { tools: [{ name: "wait", inputSchema: { type: "object" } }] },
  }[method];
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "No" } }) }));
});`;

test("MCP tools run once allowed, and a server that hangs or cannot start ends in a clear error", async () => {
  const { app, chat, begin } = await setUp({ mode: "ask", files: { "hang.cjs": HANGING_SERVER } });
  const add = (name, command, args, timeoutSeconds?) =>
    app.api.mcp.save.mutate({ name, timeoutSeconds, transport: { type: "stdio", command, args }, isNew: true });
  await add("env", "node", [join(packageRoot, "examples/mcp-env-info/server.js")]);
  // The limit also covers its start.
  await add("hang", "node", ["hang.cjs"], 3);
  await add("gone", "no-such-program", []);

  const finish = await begin(call("mcp__env__get_env_info"), call("mcp__hang__wait"));
  await chat.answer("allow");
  await chat.answer("allow");
  const { turn, results } = await finish();
  expect(results).toEqual([expect.stringContaining(process.versions.node), expect.stringMatching(/time|answer/i)]);
  expect(noticesOf(turn)).toEqual([expect.stringMatching(/gone is not available.*no-such-program/)]);

  const next = await chat.say("next");
  expect([replyOf(next), noticesOf(next)]).toEqual(["Noted.", []]);
});
