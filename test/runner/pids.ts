import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** The number that this machine has for a live process, given the one it has for itself and a folder above its own. */
export function hostPid(pid: number | string, folder: string) {
  if (process.platform !== "linux") return Number(pid);
  const found = readdirSync("/proc").find((name) => {
    try {
      const own = /^NSpid:.*\s(\d+)$/m.exec(readFileSync(`/proc/${name}/status`, "utf8"))[1];
      return Number(own) === Number(pid) && readlinkSync(`/proc/${name}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
  if (!found) throw new Error(`No process ${pid} runs in ${folder}`);
  return Number(found);
}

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
