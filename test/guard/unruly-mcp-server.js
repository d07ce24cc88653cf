// An MCP server that prints noise, and whose tools hang, crash or have awkward names.
import { createInterface } from "node:readline";

const tools = ["pid", "hang", "crash", "files.read", "files/read", "x".repeat(100)];
const answer = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));

console.log('Starting up\n\n{"level":"info"}');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    answer(id, {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "unruly", version: "1" },
    });
  } else if (method === "tools/list") {
    answer(id, { tools: tools.map((name) => ({ name, inputSchema: { type: "object" } })) });
  } else if (params?.name === "crash") {
    console.error(`The key ${process.env.API_KEY} was refused`);
    process.exit(2);
  } else if (params?.name === "pid") {
    answer(id, {
      content: [
        { type: "text", text: String(process.pid) },
        { type: "image", mimeType: "image/png", data: "AQID" },
      ],
    });
  }
}
