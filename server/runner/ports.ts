import { readdir, readFile, readlink } from "node:fs/promises";
import { basename } from "node:path";
import { contains } from "./confinement";
import { forEachProcess } from "./proc";
import type { ListeningPort } from "./types";

const LISTENING = "0A";

/** Ports by the name that /proc gives their socket. */
async function listeningSockets(): Promise<Map<string, number>> {
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => "")),
  );
  const sockets = new Map<string, number>();
  for (const row of tables.join("\n").split("\n")) {
    const [, address = "", , state, , , , , , inode] = row.trim().split(/\s+/);
    if (state === LISTENING) sockets.set(`socket:[${inode}]`, Number.parseInt(address.slice(-4), 16));
  }
  return sockets;
}

export async function listeningPorts(root: string): Promise<ListeningPort[]> {
  const sockets = await listeningSockets();
  const programs = new Map<number, string>();
  await forEachProcess(async (pid) => {
    if (pid === process.pid || !contains(root, await readlink(`/proc/${pid}/cwd`))) return;
    const [command = ""] = (await readFile(`/proc/${pid}/cmdline`, "utf8")).split("\0");
    for (const descriptor of await readdir(`/proc/${pid}/fd`)) {
      const port = sockets.get(await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => ""));
      if (port) programs.set(port, basename(command));
    }
  });
  return [...programs].map(([port, program]) => ({ port, program })).sort((a, b) => a.port - b.port);
}
