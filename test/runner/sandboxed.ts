import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import pino from "pino";
import { createSandboxes } from "@/server/runner/sandbox";
import { packageRoot } from "@/test/support/workspace";

/** Sandboxes need Linux. There, a machine without one fails these tests, with the advice that a user would get. */
export const canSandbox = process.platform === "linux";

export async function launchSandboxed({ folder, dataDir, env }, idleMs?: number) {
  mkdirSync(dataDir, { recursive: true });
  const config = { dataDir, env, packageRoot, host: "127.0.0.1", port: 0 };
  return (await createSandboxes(config, pino({ enabled: false }))).runner({
    root: folder,
    kept: { stateDir: join(dataDir, "state/test"), home: join(dataDir, "homes/test") },
    folders: () => ({ writable: [folder], others: [] }),
    idleMs,
  });
}

/** Every process in or beside the sandboxes of a server, oldest first, and which of them is the first runner. */
export function sandboxProcesses(serverPid: number) {
  const rows = execFileSync("ps", ["-eo", "pid=,ppid=,comm=", "--sort=start_time"], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/));
  const childrenOf = (parent) => rows.filter((row) => row[1] === String(parent));
  const family = (row) => [row, ...childrenOf(row[0]).flatMap(family)];
  const found = childrenOf(serverPid)
    .filter((row) => ["bwrap", "slirp4netns"].includes(row[2]))
    .flatMap(family);
  const runner = Number(found.find((row) => row[2].startsWith("wheelhouse-run"))?.[0]);
  return Object.assign(
    found.map((row) => Number(row[0])),
    { runner },
  );
}
