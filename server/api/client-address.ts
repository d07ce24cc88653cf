import type { IncomingMessage } from "node:http";
import type { Config } from "@/server/config";

/** A proxy is believed only if it is on this machine, and only for the address that it added itself. */
export function clientAddress({ socket, headers }: IncomingMessage, { baseUrl }: Config): string {
  const peer = socket.remoteAddress ?? "";
  const proxied = baseUrl && /^(::1$|(::ffff:)?127\.)/.test(peer);
  return (
    (proxied &&
      String(headers["x-forwarded-for"] ?? "")
        .split(",")
        .at(-1)
        ?.trim()
        .slice(0, 45)) ||
    peer
  );
}
