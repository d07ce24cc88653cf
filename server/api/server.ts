import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { AppError } from "@/lib/errors";
import { createGate } from "@/server/auth/gate";
import type { Config } from "@/server/config";
import { hostAndPort } from "@/server/local-url";
import type { Services } from "@/server/services";
import { trustedProxies } from "./client-address";
import { builtFrontEnd, devFrontEnd } from "./front-end";
import { refusingInOutage } from "./outage";
import { createHttpApp, requestListener } from "./requests";
import { upgradeListener } from "./upgrades";

export interface Listening {
  /** Where the server itself listens, ending in `/`. */
  url: string;
  /** Empty once a team has its first admin, since it then opens nothing. */
  token: string;
}

export async function listen(services: Services): Promise<Listening> {
  const { config, lifetime } = services;
  // A mistake in the list stops the start, not a sign-in.
  trustedProxies(config);
  const gate = refusingInOutage(await createGate(services), services);
  const server = createServer();
  const base = config.baseUrl?.pathname ?? "/";
  const frontEnd = config.dev ? await devFrontEnd(config, server, gate.token) : builtFrontEnd(config);

  // A proxy may pass the public path on, or take it off. Both work.
  const dropBase = (request: IncomingMessage): void => {
    const url = request.url ?? "/";
    if (url.startsWith(base)) request.url = url.slice(base.length - 1);
    else if (url.split("?")[0] === base.slice(0, -1)) request.url = `/${url.slice(base.length - 1)}`;
  };
  server.on("request", dropBase).on("request", requestListener(await createHttpApp(services, gate, frontEnd, base)));
  server.on("upgrade", dropBase).on("upgrade", upgradeListener(services, gate));

  const url = await bind(server, config);
  lifetime.onClose(() => server.close().closeAllConnections());
  if (config.grpcPort !== undefined) {
    config.grpcPort = await (await import("./grpc")).listenGrpc(services, gate, config.grpcPort);
  }
  return { url, token: services.team?.roster.isEmpty === false ? "" : gate.token };
}

/** Listens where `config` says, notes the port there, and resolves to the address. */
export async function bind(server: Server, config: Config): Promise<string> {
  await once(server.listen(config.port, config.host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw listenError(error, config.host, config.port);
  });
  config.port = (server.address() as AddressInfo).port;
  const host = ["0.0.0.0", "::"].includes(config.host) ? "localhost" : config.host;
  return `http://${hostAndPort(host, config.port)}/`;
}

function listenError(error: NodeJS.ErrnoException, host: string, port: number): AppError {
  if (error.code === "EADDRINUSE")
    return new AppError("conflict", `Port ${port} is already in use. Pass another --port.`);
  return new AppError(
    "unavailable",
    `Cannot listen on ${host}, port ${port} (${error.code}). Check --host and --port.`,
  );
}
