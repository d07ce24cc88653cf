import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A loopback TCP proxy in front of a test server, for breaking the network between it and the browser. */
export async function startProxy(targetPort: number, port = 0) {
  const sockets = new Set<Socket>();
  let mode = "open";
  const server = createServer((client) => {
    if (mode === "down") return client.destroy();
    const upstream = connect(targetPort, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from.setNoDelay());
      from.on("data", (chunk) => mode === "open" && to.write(chunk));
      from.on("error", () => {});
      from.on("close", () => {
        sockets.delete(from);
        if (mode !== "silent") to.end();
      });
    }
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  const switchTo = (next: string) => {
    mode = next;
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    /** Closes every connection and refuses new ones. */
    cut: () => switchTo("down"),
    /** Drops all traffic and tells neither side. */
    silence() {
      mode = "silent";
    },
    /** Holds up the connections that are open now, while new ones work. The function returned delivers what was held. */
    stall() {
      const held = [...sockets].map((socket) => socket.pause());
      return () => {
        for (const socket of held) socket.resume();
      };
    },
    restore: () => switchTo("open"),
    close() {
      switchTo("down");
      server.close();
    },
  };
}
