import { writeFile } from "node:fs/promises";
import { delimiter } from "node:path";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import type { Logger } from "pino";
import { serveRunner } from "../remote/serve";
import { GIT_CONFIG } from "../sandbox/system";
import { KEY_BYTES, linkServer, POD_GIT_CONFIG } from "./link";

const FIRST_CALL_MS = 5 * 60_000;
/** The server pings every ten seconds. One whose machine is gone closes nothing. */
const SILENCE_MS = 70_000;
/** Set by the node, or by the shell that started this program. */
const NOT_THE_IMAGE = /^(KUBERNETES_.*|PWD|OLDPWD|SHLVL|_)$/;

/** Lays the server's variables over the image's, by which its compilers are found. The image's PATH comes first. */
function overImage(env: Record<string, string>): Record<string, string> {
  const image = Object.entries(process.env).filter(([name]) => !NOT_THE_IMAGE.test(name));
  const folders = new Set([process.env.PATH, env.PATH].flatMap((path) => path?.split(delimiter) ?? []));
  return { ...(Object.fromEntries(image) as Record<string, string>), ...env, PATH: [...folders].join(delimiter) };
}

/**
 * Serves a runner on each connection from the server, whose key is on standard input. Resolves after the last
 * connection, when their processes have ended, so no agent works on without a server.
 */
export async function servePod(port: number, log: Logger): Promise<void> {
  const key = Buffer.from((await text(process.stdin)).trim(), "hex");
  if (key.length !== KEY_BYTES) throw new Error("The runner was given no key.");
  // A network file system may show its files as another user's.
  await writeFile(POD_GIT_CONFIG, `${GIT_CONFIG}[safe]\ndirectory = *\n`);
  // Without a listener, this signal opens a debugger.
  process.on("SIGUSR1", () => {});

  const sockets = new Set<TLSSocket>();
  await new Promise<void>((resolve, reject) => {
    const unvisited = setTimeout(resolve, FIRST_CALL_MS);
    const server = linkServer(key, async (socket) => {
      clearTimeout(unvisited);
      sockets.add(socket.setTimeout(SILENCE_MS, () => socket.destroy()));
      await serveRunner(socket, log, overImage).catch((error) => log.error({ err: error }, "A runner failed"));
      sockets.delete(socket.destroy());
      if (sockets.size === 0) resolve();
    });
    server.on("error", reject).listen(port);
    process.on("SIGTERM", () => {
      server.close();
      for (const socket of sockets) socket.destroy();
      if (sockets.size === 0) resolve();
    });
  });
}
