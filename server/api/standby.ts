import { createServer } from "node:http";
import type { Config } from "@/server/config";
import { bind } from "./server";

/** Holds the server's port while another server leads: alive to a probe, and ready for nothing. */
export async function listenAsStandby(config: Config): Promise<{ url: string; close(): Promise<void> }> {
  const health = ["/health", `${config.baseUrl?.pathname ?? "/"}health`];
  const server = createServer((request, response) => {
    const alive = health.includes(request.url?.split("?")[0] ?? "");
    response.writeHead(alive ? 200 : 503, { "Content-Type": "application/json", "Cache-Control": "no-store" });
    response.end(JSON.stringify({ status: "standby", message: "This server waits to take over from another." }));
  });
  return {
    url: await bind(server, config),
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
