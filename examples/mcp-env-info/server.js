// An MCP server with one tool.
//   node server.js               speaks stdio
//   node server.js --http 3920   serves http://127.0.0.1:3920/mcp, and asks for MCP_TOKEN as a bearer token if that is set
import { execFile } from "node:child_process";
import { machine, release, type } from "node:os";
import { parseArgs, promisify } from "node:util";
import { serve } from "@hono/node-server";
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

async function pythonVersion() {
  for (const program of ["python3", "python"]) {
    const result = await promisify(execFile)(program, ["--version"], { timeout: 10_000 }).catch(() => null);
    if (result) return (result.stdout || result.stderr).replace("Python", "").trim();
  }
  return null;
}

function createServer() {
  const server = new McpServer({ name: "env-info", version: "1.0.0" });
  server.registerTool(
    "get_env_info",
    {
      description: "Reports the Python, Node and operating system versions of this machine.",
      annotations: { readOnlyHint: true },
    },
    async () => {
      const info = {
        python: await pythonVersion(),
        node: process.versions.node,
        os: `${type()} ${release()} ${machine()}`,
      };
      return { content: [{ type: "text", text: JSON.stringify(info, null, 2) }] };
    },
  );
  return server;
}

function refuseStranger(request) {
  const token = process.env.MCP_TOKEN;
  if (token && request.headers.get("authorization") !== `Bearer ${token}`)
    return new Response("Wrong or missing token", { status: 401 });
  return (
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins())
  );
}

const { values } = parseArgs({ options: { http: { type: "string" } } });
if (values.http === undefined) {
  serveStdio(createServer);
} else {
  const handler = createMcpHandler(createServer);
  serve(
    {
      hostname: "127.0.0.1",
      port: Number(values.http),
      fetch: (request) => refuseStranger(request) ?? handler.fetch(request),
    },
    ({ port }) => console.log(`http://127.0.0.1:${port}/mcp`),
  );
}
