import { once } from "node:events";
import { connect, type LookupFunction, type Socket } from "node:net";
import { AppError } from "@/lib/errors";

/** A dev server that binds "localhost" may be on either address. */
const lookup: LookupFunction = (_name, _options, done) =>
  done(null, [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ]);

export async function connectTo(port: number, host = "localhost"): Promise<Socket> {
  const local = host === "localhost" && { lookup, autoSelectFamily: true };
  const socket = connect({ host, port, noDelay: true, allowHalfOpen: true, ...local });
  await once(socket, "connect").catch((cause: unknown) => {
    throw new AppError("unavailable", `Nothing answers on port ${port} of ${host}.`, { cause });
  });
  return socket;
}
