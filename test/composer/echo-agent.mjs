// An ACP agent that offers one command, and answers each prompt with the text it was given.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (change) => send({ method: "session/update", params: { sessionId: "echo", update: change } });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  if (method === "session/new") send({ id, result: { sessionId: "echo" } });
  if (method === "session/prompt") {
    const text = `Echo: ${params.prompt.map((block) => block.text).join(" ")}`.replace(/[<>\s]+/g, " ");
    update({
      sessionUpdate: "available_commands_update",
      availableCommands: [{ name: "review", description: "Look it over" }],
    });
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    send({ id, result: { stopReason: "end_turn" } });
  }
}
