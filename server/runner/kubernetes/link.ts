import { once } from "node:events";
import { connect, createServer, type Server, type TLSSocket } from "node:tls";

/**
 * Both ends prove that they hold the pod's key, and the key itself never travels. The one cipher has no place for a
 * certificate, which TLS 1.3 would accept from a pod that lacks the key.
 */
const PRE_SHARED = { ciphers: "ECDHE-PSK-CHACHA20-POLY1305", minVersion: "TLSv1.2", maxVersion: "TLSv1.2" } as const;
const HANDSHAKE_MS = 10_000;

export const RUNNER_PORT = 7420;
export const KEY_BYTES = 32;
/** The pod's program writes this file, since the image's /etc cannot be changed. */
export const POD_GIT_CONFIG = "/tmp/.wheelhouse-gitconfig";

export async function dial(host: string, port: number, key: Buffer): Promise<TLSSocket> {
  const socket = connect({
    ...PRE_SHARED,
    host,
    port,
    pskCallback: () => ({ psk: key, identity: "wheelhouse" }),
    checkServerIdentity: () => undefined,
  });
  socket.on("error", () => {}).setNoDelay();
  const late = setTimeout(() => socket.destroy(new Error(`no answer from ${host}:${port}`)), HANDSHAKE_MS);
  await once(socket, "secureConnect").finally(() => clearTimeout(late));
  return socket;
}

/** `accept` gets only the connections that have proved the key. */
export function linkServer(key: Buffer, accept: (socket: TLSSocket) => void): Server {
  const options = { ...PRE_SHARED, pskCallback: () => key, handshakeTimeout: HANDSHAKE_MS, noDelay: true };
  return createServer(options, accept).on("tlsClientError", (_error, socket) => socket.destroy());
}
