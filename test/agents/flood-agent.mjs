// An ACP agent that answers each message with 5,000 tool calls, a 20 MB output and a 20,000-line diff.
// Its turn then stays open until it is stopped.
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (body) => send({ method: "session/update", params: { sessionId: "flood", update: body } });
const call = (title, content = []) =>
  update({ sessionUpdate: "tool_call", toolCallId: title, title, kind: "read", status: "completed", content });
let prompt;

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (method === "session/cancel") return send({ id: prompt, result: { stopReason: "cancelled" } });
  if (method !== "session/prompt") return send({ id, result: { protocolVersion: 1, sessionId: "flood" } });
  prompt = id;
  for (let n = 0; n < 5000; n++) call(`Read file ${n}`);
  call("Big output", [{ type: "content", content: { type: "text", text: "a line of output\n".repeat(1_200_000) } }]);
  const newText = Array.from({ length: 20_000 }, (_, n) => `added line ${n}\n`).join("");
  call("Big diff", [{ type: "diff", path: "big.txt", oldText: null, newText }]);
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "The very end." } });
});
