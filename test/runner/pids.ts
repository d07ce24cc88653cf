import { spawnSync } from "node:child_process";

/** A zombie has ended, though it still answers to signals. */
export function isRunning(pid: number) {
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (state.error) throw state.error;
  return /^[^Z\s]/.test(state.stdout.trim());
}

/**
 * Prints the pids of a process, its child that ignores SIGTERM, and a grandchild in a session of its own.
 * Only on Linux can the last be found.
 */
export const FAMILY = `
const { spawn } = require("node:child_process");
const child = spawn("sh", ["-c", "trap '' TERM; echo ready; exec sleep 600"]);
const escaped = spawn("sleep", ["600"], { detached: process.platform === "linux", stdio: "ignore" });
child.stdout.once("data", () => console.log(JSON.stringify([process.pid, child.pid, escaped.pid])));`;

export async function readPids(stdout: ReadableStream<Uint8Array>): Promise<number[]> {
  return JSON.parse(Buffer.from((await stdout.getReader().read()).value).toString());
}
