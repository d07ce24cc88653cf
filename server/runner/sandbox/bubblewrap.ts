import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, fstatSync, openSync, readlinkSync } from "node:fs";
import { lstat } from "node:fs/promises";
import type { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { AppError } from "@/lib/errors";
import { codeOf } from "../fs-errors";
import { sendSignal } from "../process-groups";
import { planMounts, type View } from "./mounts";
import { account, SANDBOX_HOME, SANDBOX_HOSTNAME, systemFiles, systemPaths } from "./system";

const MAX_COMPLAINT_CHARS = 2000;
const CHECK_FOLDERS_MS = 1000;
/** The descriptors of the sandbox's first process. Files and folders follow them. */
const [STREAM, INFO, OPTIONS] = [3, 4, 5];
/** In the sandbox's own network namespace, where the runner may have to stand in for a server on port 80. */
const OPEN_LOW_PORTS = '{ echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start; } 2> /dev/null; exec "$@"';

/** The sandbox has no rights over its network namespace, so it cannot take these routes away. */
const CLOSE_RANGES = 'for range in $2; do "$1" route replace prohibit "$range" || exit; done; shift 2';
/** Where clouds hand out the machine's own credentials. */
const METADATA_RANGES = ["169.254.0.0/16", "100.100.100.200/32"];

/** The absolute paths of the programs that make a sandbox. */
export type Tools = Record<"bwrap" | "slirp4netns" | "unshare" | "ip", string>;

export interface SandboxOptions extends View {
  tools: Tools;
  /** The folder that shows as the home folder. */
  home?: string;
  command: string[];
  /** More IPv4 ranges that it cannot reach. */
  blocked?: string[];
}

export interface Sandbox {
  /** The command's descriptor 3. */
  stream: Duplex;
  /** Ends every process in it. Resolves to the end of what it printed as errors. */
  stop(): Promise<string>;
}

/**
 * Runs a command in namespaces of its own, with a way out to the network but none to this machine's loopback.
 * `unshare` makes the network namespace, since slirp4netns cannot enter one that bubblewrap made for an ordinary user.
 */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { tools, command, blocked = [] } = options;
  const { args, files, folders } = describe(options);
  const bwrap = [tools.bwrap, "--args", String(OPTIONS), ...command];
  const ranges = [...METADATA_RANGES, ...blocked].join(" ");
  const prepare = ["/bin/sh", "-c", `${CLOSE_RANGES}; ${OPEN_LOW_PORTS}`, "sh", tools.ip, ranges];
  const outer = ["--user", "--map-root-user", "--net", ...prepare, ...bwrap];
  const pipes = Array<"pipe">(OPTIONS - 1 + files.length).fill("pipe");
  const children: ChildProcess[] = [];
  const ends: Promise<unknown>[] = [];
  let complaint = "";

  function run(program: string, args: string[], stdio: ("pipe" | number)[]): Duplex[] {
    const env = {} as NodeJS.ProcessEnv;
    const child = spawn(program, args, { cwd: "/", env, detached: true, stdio: ["ignore", "ignore", ...stdio] });
    const complain = (text: unknown): void => {
      complaint = `${complaint}${text}`.slice(-MAX_COMPLAINT_CHARS);
    };
    children.push(child);
    // The error pipe closes only when the last process in the sandbox is gone.
    const exited = new Promise((resolve) => child.on("exit", resolve).on("error", complain).on("error", resolve));
    ends.push(
      exited,
      new Promise((resolve) => child.stderr?.on("data", complain).on("close", resolve) ?? resolve(null)),
    );
    void exited.then(stop);
    return [...(child.stdio ?? [])].map((pipe) => pipe?.on("error", () => {}) as Duplex);
  }

  // A mount keeps showing a folder that was deleted or replaced from outside.
  const inodes = folders.map(({ descriptor }) => fstatSync(descriptor).ino);
  const check = setInterval(async () => {
    const now = await Promise.all(folders.map(({ path }) => lstat(path).catch(() => null)));
    if (now.some((found, index) => found?.ino !== inodes[index])) await stop();
  }, CHECK_FOLDERS_MS).unref();

  let stopping = false;
  let init: number | undefined;
  async function stop(): Promise<string> {
    // The sandbox's process 1 asks to die with bubblewrap only after it has started the command, which can be too late.
    if (init && !stopping && children[0]?.exitCode === null) sendSignal(init, "SIGKILL");
    stopping = true;
    clearInterval(check);
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(ends);
    for (const child of children) for (const pipe of child.stdio ?? []) pipe?.destroy();
    return complaint.trim();
  }

  async function hear<T>(answer: Promise<T | null>): Promise<T> {
    const heard = await answer.catch(() => null);
    if (heard && !stopping) return heard;
    throw new AppError("unavailable", `The sandbox could not be started: ${(await stop()) || "it ended at once."}`);
  }

  let descriptors: Duplex[];
  try {
    descriptors = run(tools.unshare, outer, [...pipes, ...folders.map(({ descriptor }) => descriptor)]);
  } finally {
    for (const { descriptor } of folders) closeSync(descriptor);
  }
  [`${args.join("\0")}\0`, ...files].forEach((text, index) => void descriptors[OPTIONS + index]?.end(text));
  init = (await hear(json(descriptors[INFO] as Duplex) as Promise<{ "child-pid": number }>))["child-pid"];

  // It ends when descriptor 4 closes, which it does with the server.
  const network = ["--configure", "--mtu=65520", "--disable-host-loopback", "--enable-seccomp"];
  const slirp = [...network, "--ready-fd=3", "--exit-fd=4", String(children[0]?.pid), "tap0"];
  await hear(firstWords(run(tools.slirp4netns, slirp, ["pipe", "pipe", "pipe"])[3] as Duplex));
  complaint = complaint.replace(/^(WARNING: Support for seccomp|sent tapfd|received tapfd).*\n/gm, "");
  return { stream: descriptors[STREAM] as Duplex, stop };
}

/** Null if the pipe closes first. */
export function firstWords(pipe: Duplex): Promise<unknown> {
  return Promise.race([once(pipe, "data"), once(pipe, "close").then(() => null)]).catch(() => null);
}

/** bubblewrap's options, and what they expect on the descriptors after `OPTIONS`: first `files`, then `folders`. */
function describe(options: SandboxOptions) {
  const { uid, gid } = account();
  const system = systemPaths();
  const files = Object.entries(systemFiles());
  const mounts = planMounts({ ...options, readable: [...system.readable, ...options.readable] });
  const folders: { path: string; descriptor: number }[] = [];
  const bind = (path: string, at = path): string[] => {
    const count = folders.push({ path, descriptor: openExactly(path) });
    return ["--bind-fd", String(OPTIONS + files.length + count), at];
  };
  try {
    const args = [
      ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
      ["--uid", String(uid), "--gid", String(gid), "--hostname", SANDBOX_HOSTNAME, "--cap-drop", "ALL"],
      ["--die-with-parent", "--new-session", "--info-fd", String(INFO), "--chdir", "/"],
      [
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--perms",
        "1777",
        "--tmpfs",
        "/tmp",
        "--perms",
        "1777",
        "--tmpfs",
        "/var/tmp",
      ],
      options.home ? bind(options.home, SANDBOX_HOME) : ["--tmpfs", SANDBOX_HOME],
      ...files.map(([path], index) => ["--perms", "0644", "--file", String(OPTIONS + 1 + index), path]),
      ...mounts.map(({ kind, path }) => {
        if (kind === "writable") return bind(path);
        return kind === "hidden" ? ["--tmpfs", path] : ["--ro-bind-try", path, path];
      }),
      ...system.links.map((link) => ["--symlink", ...link]),
      ...mounts.filter(({ kind }) => kind === "hidden").map(({ path }) => ["--remount-ro", path]),
      ["--remount-ro", "/"],
    ].flat();
    return { args, files: files.map(([, text]) => text), folders };
  } catch (error) {
    for (const { descriptor } of folders) closeSync(descriptor);
    throw error;
  }
}

/** Opens the folder at this very path. What is mounted is the descriptor, so no symlink can be slipped in afterwards. */
function openExactly(path: string): number {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_DIRECTORY);
  } catch (cause) {
    throw new AppError("unavailable", `The folder ${path} cannot be opened (${codeOf(cause)}).`, { cause });
  }
  if (readlinkSync(`/proc/self/fd/${descriptor}`) === path) return descriptor;
  closeSync(descriptor);
  throw new AppError("unavailable", `The folder ${path} has been replaced by a symbolic link, which is not followed.`);
}
