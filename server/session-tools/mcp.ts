import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import type { McpTool } from "@/server/mcp/types";

const MAX_REQUEST_BYTES = 4 * 2 ** 20;

/** Answers one MCP request. Nothing is kept between requests, so an agent that dies leaves nothing behind. */
export function serveTools(tools: () => Promise<McpTool[]>, version: string, request: Request): Promise<Response> {
  function makeServer(): Server {
    const server = new Server({ name: "wheelhouse", version }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", async () => ({
      tools: (await tools()).map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema: { ...inputSchema, type: "object" as const },
      })),
    }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const tool = (await tools()).find(({ name }) => name === params.name);
      const { text, images, isError } = tool
        ? await tool.call(params.arguments, AbortSignal.any([context.mcpReq.signal, request.signal]))
        : { text: `This session has no tool named ${params.name}.`, images: [], isError: true };
      const pictures = images.map(({ mime, bytes }) => ({
        type: "image" as const,
        mimeType: mime,
        data: Buffer.from(bytes).toString("base64"),
      }));
      return { content: [{ type: "text", text }, ...pictures], isError };
    });
    return server;
  }
  return createMcpHandler(makeServer, { maxRequestBodySize: MAX_REQUEST_BYTES }).fetch(request);
}
