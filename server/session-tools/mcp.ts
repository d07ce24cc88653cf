import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import type { McpTool } from "@/server/mcp/types";

const MAX_REQUEST_BYTES = 4 * 2 ** 20;

/** Answers one MCP request. Nothing is kept between requests, so an agent that dies leaves nothing behind. */
export function serveTools(tools: McpTool[], version: string, request: Request): Promise<Response> {
  function makeServer(): Server {
    const server = new Server({ name: "wheelhouse", version }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema: { ...inputSchema, type: "object" as const },
      })),
    }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const tool = tools.find(({ name }) => name === params.name);
      const { text, isError } = tool
        ? await tool.call(params.arguments, AbortSignal.any([context.mcpReq.signal, request.signal]))
        : { text: `This session has no tool named ${params.name}.`, isError: true };
      return { content: [{ type: "text", text }], isError };
    });
    return server;
  }
  return createMcpHandler(makeServer, { maxRequestBodySize: MAX_REQUEST_BYTES }).fetch(request);
}
