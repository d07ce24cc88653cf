import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";
import { isRelayed } from "@/server/runner/remote/relayed";

const LOOPBACK = "127.0.0.0/8, ::1";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Those named in `WHEELHOUSE_PROXIES` or, with a public address, whatever runs on this machine. */
export function trustedProxies({ env, baseUrl }: Config): BlockList {
  const proxies = new BlockList();
  for (const entry of (env.WHEELHOUSE_PROXIES ?? (baseUrl ? LOOPBACK : "")).match(/[^\s,]+/g) ?? []) {
    const [address = "", bits] = entry.split("/");
    try {
      if (bits) proxies.addSubnet(address, Number(bits), familyOf(address));
      else proxies.addAddress(address, familyOf(address));
    } catch {
      throw new AppError("bad_request", `WHEELHOUSE_PROXIES: "${entry}" is not an IP address or a range.`);
    }
  }
  return proxies;
}

/** A proxy is believed only for the address that it added itself. */
export function clientAddress({ socket, headers }: IncomingMessage, config: Config): string {
  if (isRelayed(socket)) return "sandbox";
  const peer = socket.remoteAddress ?? "";
  const forwarded = headers["x-forwarded-for"]?.toString().split(",").at(-1)?.trim() ?? "";
  return isIP(forwarded) && isIP(peer) && trustedProxies(config).check(peer, familyOf(peer)) ? forwarded : peer;
}
