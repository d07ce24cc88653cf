import { mkdtemp, realpath, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@/lib/errors";
import { firstWords, startSandbox, type Tools } from "./bubblewrap";
import { findProgram } from "./programs";

type Variables = Record<string, string | undefined>;

const PACKAGES = { bwrap: "bubblewrap", slirp4netns: "slirp4netns", unshare: "util-linux", ip: "iproute2" };

/** The programs that make a sandbox, or a sentence on those that are missing. */
export function findTools(env: Variables): Tools | string {
  if (process.platform !== "linux") return "Sandboxes need Linux. Run Wheelhouse in a Linux virtual machine.";
  const found = Object.entries(PACKAGES).map(([name, from]) => ({ name, from, file: findProgram(name, env.PATH) }));
  const missing = found.filter(({ file }) => !file);
  if (missing.length === 0) return Object.fromEntries(found.map(({ name, file }) => [name, file])) as Tools;
  const [names, packages] = [missing.map(({ name }) => name), missing.map(({ from }) => from)];
  return `Not found on PATH: ${names.join(", ")}. On Debian or Ubuntu, run: sudo apt install ${packages.join(" ")}`;
}

/** Starts a sandbox to see. Null if one works here, and otherwise why not and how to get one. */
export async function checkSandbox(env: Variables = process.env): Promise<string | null> {
  const tools = findTools(env);
  if (typeof tools === "string") return tools;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "wheelhouse-check-")));
  try {
    const command = ["/bin/sh", "-c", "echo >&3; read line <&3"];
    const { stream, stop } = await startSandbox({ tools, command, writable: [scratch], readable: [], hidden: [] });
    const ran = await firstWords(stream);
    const complaint = await stop();
    return ran ? null : advise(`The sandbox could not be started: ${complaint}`);
  } catch (error) {
    return advise(messageOf(error));
  } finally {
    await rmdir(scratch);
  }
}

function advise(failure: string): string {
  if (failure.includes("--bind-fd")) return `${failure}\nUpdate bubblewrap to 0.10 or later.`;
  if (failure.includes("/dev/net/tun")) {
    return `${failure}\nThis user must be able to open /dev/net/tun. In a container, pass --device /dev/net/tun.`;
  }
  return `${failure}\nThis user must be allowed to create user namespaces. docs/isolation.md says how.`;
}
