import type { Socket } from "node:net";

/** The near ends of the connections that this process has opened on a runner's behalf. */
const relayed = new Set<string>();

const LINGER_MS = 10_000;

const endOf = (address = "", port = 0): string => `${address.replace(/^::ffff:/, "")} ${port}`;

/** Call it before anything is sent. */
export function markRelayed(socket: Socket): Socket {
  const end = endOf(socket.localAddress, socket.localPort);
  relayed.add(end);
  // The server may still be reading a request when this side has closed.
  return socket.once("close", () => setTimeout(() => relayed.delete(end), LINGER_MS).unref());
}

/** Whether an accepted connection comes from a sandbox, although its address is this machine's. */
export function isRelayed({ remoteAddress, remotePort }: Socket): boolean {
  return relayed.has(endOf(remoteAddress, remotePort));
}
