import type { Config } from "./config";

const LOOPBACK_FOR: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Where this machine reaches the server. */
export function ownHost({ host }: Pick<Config, "host">): string {
  return LOOPBACK_FOR[host] ?? host;
}

/** Where a workspace's processes reach this server, ending in `/`. A sandbox has our port on its own loopback. */
export function localUrl(config: Config): string {
  const host = config.team ? "127.0.0.1" : ownHost(config);
  return `http://${hostAndPort(host, config.port)}${config.baseUrl?.pathname ?? "/"}`;
}

/** As in a URL, where an IPv6 address takes brackets. */
export function hostAndPort(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
