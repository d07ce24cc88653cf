import type { Config } from "./config";

const LOOPBACK_FOR: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Where a workspace's processes reach this server, ending in `/`. A sandbox has our port on its own loopback. */
export function localUrl(config: Config): string {
  const host = config.team ? "127.0.0.1" : (LOOPBACK_FOR[config.host] ?? config.host);
  return `http://${host.includes(":") ? `[${host}]` : host}:${config.port}${config.baseUrl?.pathname ?? "/"}`;
}
