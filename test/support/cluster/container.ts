import { spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { sendSignal } from "@/server/runner/process-groups";
import { systemPaths } from "@/server/runner/sandbox/system";
import { toolProgram } from "@/test/tools/locations";
import { packageRoot } from "../workspace";

/** The address at which a pod reaches the loopback of the machine that runs the tests. */
export const HOST_FROM_POD = "10.0.2.2";

/** Pods have addresses in the upper half of the machine's loopback range, which each pod's own network sends there. */
const ROUTE_TO_PODS = `echo 1 > /proc/sys/net/ipv4/conf/tap0/route_localnet
ip route add table local 127.128.0.0/9 via ${HOST_FROM_POD} dev tap0 src 10.0.2.100`;

export function newPodAddress(): string {
  return `127.${randomInt(128, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
}

const TOOL_ENV = { PATH: "/usr/bin:/bin:/usr/sbin:/sbin" } as never;
const PREFIX = "/opt/wheelhouse";
const PACKAGE = `${PREFIX}/lib/node_modules/wheelhouse`;
const IMAGE_ENV = { PATH: `${PREFIX}/bin:/usr/bin:/bin`, HOME: "/home/node", SHELL: "/bin/bash", LANG: "C.UTF-8" };
const IMAGE_FILES = {
  passwd: "node:x:1000:1000::/home/node:/bin/bash\n",
  group: "node:x:1000:\n",
  hosts: "127.0.0.1 localhost\n",
};

export interface ContainerOptions {
  /** A folder of the container's own, for the stand-in's files. */
  folder: string;
  /** As in a pod: each replaces the image's ENTRYPOINT or CMD. */
  command?: string[];
  args?: string[];
  env: Record<string, string>;
  workingDir?: string;
  user: number;
  /** Whether another process is number 1, as the pause container is with `shareProcessNamespace`. */
  paused: boolean;
  mounts: { source: string; path: string; readOnly: boolean }[];
  /** These ports of a loopback address of this machine lead into the container. */
  address: string;
  ports: number[];
  onOutput(text: string): void;
}

function fromDockerfile(instruction: string): string[] {
  const dockerfile = readFileSync(join(packageRoot, "deploy/Dockerfile"), "utf8");
  return JSON.parse(dockerfile.match(new RegExp(`^${instruction} (.*)`, "m"))[1]);
}

/** The image's layout, made of this machine's programs and this checkout's build. */
function imageMounts(folder: string): string[][] {
  const { readable, links } = systemPaths();
  const nodeFolder = dirname(process.execPath);
  const programs = {
    wheelhouse: `${PACKAGE}/dist/server/cli.js`,
    tini: toolProgram("kubernetes", "tini"),
    ...Object.fromEntries(["node", "npm", "npx"].map((name) => [name, join(nodeFolder, name)])),
  };
  const checkout = [packageRoot, ...["node_modules", ".cache"].map((name) => realpathSync(join(packageRoot, name)))];
  for (const [name, text] of Object.entries(IMAGE_FILES)) writeFileSync(join(folder, name), text);
  return [
    [...readable, dirname(nodeFolder), ...checkout].map((path) => ["--ro-bind", path, path]),
    links.map((link) => ["--symlink", ...link]),
    [["--ro-bind", packageRoot, PACKAGE]],
    Object.entries(programs).map(([name, target]) => ["--symlink", target, `${PREFIX}/bin/${name}`]),
    Object.keys(IMAGE_FILES).map((name) => ["--ro-bind", join(folder, name), `/etc/${name}`]),
    ["/data", "/workspace", "/tmp", IMAGE_ENV.HOME].map((path) => ["--dir", path]),
  ].flat();
}

/** Runs a container's command as a local process with a read-only root, and processes and a network of its own. */
export async function startContainer(options: ContainerOptions) {
  const { folder, command, args, env, user, mounts, address, ports, onOutput } = options;
  mkdirSync(folder, { recursive: true });
  const volumes = mounts.map(({ source, path, readOnly }) => [readOnly ? "--ro-bind" : "--bind", source, path]);
  const settings = [
    ["--unshare-user", "--unshare-pid", "--uid", `${user}`, "--gid", `${user}`],
    options.paused ? [] : ["--as-pid-1"],
    ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--info-fd", "3", "--block-fd", "4"],
    ["--proc", "/proc", "--dev", "/dev"],
    ...[...imageMounts(folder), ...volumes].sort((a, b) => a.at(-1).length - b.at(-1).length),
    ["--remount-ro", "/", "--chdir", options.workingDir ?? "/workspace", "--clearenv"],
    ...Object.entries({ ...IMAGE_ENV, ...env }).map((variable) => ["--setenv", ...variable]),
  ].flat();
  const words = [...(command ?? fromDockerfile("ENTRYPOINT")), ...(args ?? (command ? [] : fromDockerfile("CMD")))];

  function run(program: string, args: string[]) {
    const stdio = ["ignore", "pipe", "pipe", "pipe", "pipe", "pipe"] as never;
    const child = spawn(program, args, { cwd: folder, env: TOOL_ENV, stdio });
    for (const pipe of child.stdio) pipe?.on("error", () => {});
    return { child, closed: new Promise<number>((resolve) => child.on("close", (code) => resolve(code ?? 137))) };
  }

  const { child, closed } = run("unshare", ["--user", "--map-root-user", "--net", "bwrap", "--args", "5", ...words]);
  // Not on the command line, where the container could read its secrets again.
  child.stdio[5].end(`${settings.join("\0")}\0`);
  for (const pipe of [child.stdout, child.stderr]) pipe.on("data", (chunk) => onOutput(String(chunk)));
  const pid: number | undefined = (await json(child.stdio[3]).catch(() => ({})))["child-pid"];
  function signal(name: "SIGTERM" | "SIGKILL"): void {
    // The command is in the group of process 1, which passes no signal on.
    if (pid && child.exitCode === null) sendSignal(name === "SIGTERM" && options.paused ? -pid : pid, name);
  }

  // It ends when descriptor 4 closes, which it does with this process.
  const slirp = ["--configure", "--mtu=65520", "--ready-fd=3", "--exit-fd=4", "--api-socket=net.sock"];
  const network = run("slirp4netns", [...slirp, String(child.pid), "tap0"]);
  network.child.stdout.resume();
  network.child.stderr.resume();
  const exited = closed.then(async (code) => {
    network.child.kill("SIGKILL");
    await network.closed;
    return code;
  });
  try {
    await Promise.race([once(network.child.stdio[3], "data"), network.closed]);
    for (const port of ports) await forward(join(folder, "net.sock"), address, port);
    const inside = ["--target", String(child.pid), "--user", "--net", "--preserve-credentials"];
    onOutput(String(spawnSync("nsenter", [...inside, "sh", "-c", ROUTE_TO_PODS], { env: TOOL_ENV }).stderr));
    child.stdio[4].end("go");
  } catch (error) {
    onOutput(`The container has no network: ${error}\n`);
    signal("SIGKILL");
  }

  return {
    /** Resolves to its exit code, once every process in it is gone. */
    exited,
    signal,
    /** A connection from outside proves nothing, since slirp4netns accepts it before it asks the container. */
    listensOn(port: number): boolean {
      const row = new RegExp(`^ *\\d+: 0+:${port.toString(16).padStart(4, "0")} 0+:0000 0A`, "im");
      const tables = ["tcp", "tcp6"].map((name) => `/proc/${child.pid}/net/${name}`);
      return tables.some((table) => existsSync(table) && row.test(readFileSync(table, "latin1")));
    },
  };
}

export type Container = Awaited<ReturnType<typeof startContainer>>;

async function forward(socket: string, address: string, port: number): Promise<void> {
  const rule = { proto: "tcp", host_addr: address, host_port: port, guest_port: port };
  const { error } = await json(connect(socket).end(JSON.stringify({ execute: "add_hostfwd", arguments: rule })));
  if (error) throw new Error(`${address}:${port}: ${error.desc}`);
}
