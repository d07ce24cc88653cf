// An ACP agent that answers every prompt with how it was started.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let meta;
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  meta = params?._meta ?? meta;
  if (method === "session/prompt") {
    const text = JSON.stringify({ args: process.argv.slice(2), env: process.env, meta, prompt: params.prompt });
    send({
      method: "session/update",
      params: { sessionId: "s", update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } } },
    });
  }
  if (id !== undefined) send({ id, result: { protocolVersion: 1, sessionId: "s", stopReason: "end_turn" } });
}
