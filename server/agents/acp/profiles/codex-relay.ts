import { quote } from "../actions";

/** Runs its arguments and passes each line of JSON-RPC on to them. A review has its own policy, which never asks. */
const RELAY = `
const [command, ...args] = process.argv.slice(1);
const { CODEX_PATH, ...env } = process.env;
const codex = require("node:child_process").spawn(command, args, { env, stdio: ["pipe", "inherit", "inherit"] });
codex.on("exit", (code) => process.exit(code ?? 1));
codex.stdin.on("error", () => {});
let rest = "";
process.stdin.setEncoding("utf8").on("end", () => codex.stdin.end()).on("data", (chunk) => {
  const lines = chunk.split("\\n");
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const message of lines.filter(Boolean).map((line) => JSON.parse(line))) {
    if (message.method === "turn/start" && message.params.approvalPolicy) message.params.approvalPolicy = "untrusted";
    if (message.method === "review/start") message.method = "review/refused";
    codex.stdin.write(JSON.stringify(message) + "\\n");
  }
});`;

/**
 * A program to stand between the ACP adapter and Codex. Only under the policy "untrusted" does Codex ask before every
 * command, and that can be chosen only in its protocol: its configuration refuses it, and the adapter has no such mode.
 */
export function relayScript(adapter: string[]): string {
  return `#!/bin/sh\nexec ${[process.execPath, "-e", RELAY, "--", ...adapter, "cli"].map(quote).join(" ")} "$@"\n`;
}
